"""What holds for any schedule of level payments, however it rounds."""

from lastcent.oracles import Number, law


@law(
    principal=Number(1000, 10**6, places=2),
    interest_rate=Number(0, "0.3", places=4),
    period=Number(1, 360),
)
def loan_schedule(principal, interest_rate, period, answer):
    """A loan is repaid in full, in the agreed number of monthly payments."""
    payments = [amount for _, amount, _, _, _ in answer]
    repaid = sum(part for _, _, _, part, _ in answer)
    assert len(payments) == period, "there is one payment a month"
    # The library works in floats, so this allows far less than a cent.
    assert abs(repaid - principal) < 0.0001, "the whole principal is repaid"
    assert payments[-1] >= 0, "the last payment is not negative"
