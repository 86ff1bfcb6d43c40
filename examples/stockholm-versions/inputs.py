from lastcent.oracles import Number, inputs


@inputs(amount=Number(0, 1000, places=3))
def written(amount):
    """An amount as text, read by stockholm and written with two decimals."""
