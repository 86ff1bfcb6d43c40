from lastcent.oracles import Number, inputs


@inputs(amount=Number(0, 1000, places=3))
def parsed(amount):
    """An amount as text, read by currency.js and written with two decimals."""
