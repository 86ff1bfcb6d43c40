"""The house rule or known fault that explains an export."""

from support import REFUND
from support.exports import audited, export

from lastcent.oracles import refund_clawback


def orders(count, claws):
    """An export that records only the claws, and of those not the first."""
    rows = []
    for number in range(count):
        order = {"earned": 7 + number, "order_total": 300 + 7 * number, "balance": 5}
        refunds = [100, 33 + number, 50]
        recorded = ["", *claws({**order, "refunds": refunds}, number)[1:]]
        rows += [
            {"id": number, **order, "refunds": refund, "expected.claws": claw}
            for refund, claw in zip(refunds, recorded, strict=True)
        ]
    export(rows)
    return audited(REFUND, id="id").results[0].failures[0]


def floored(order, _):
    return refund_clawback(order, rounding="floor")["claws"]


def test_a_house_rule_is_named_from_the_recorded_places_alone():
    failure = orders(60, floored)
    assert failure.diagnosis.rules == {"rounding": "floor"}
    assert "but the record has" in failure.working[-1]


def test_a_known_fault_is_named():
    def each_alone(order, _):
        earned, total = order["earned"], order["order_total"]
        return [(2 * earned * refund + total) // (2 * total) for refund in order["refunds"]]

    assert any(
        "each-refund" in fit or "per-refund" in fit for fit in orders(60, each_alone).diagnosis.fits
    )


def test_a_rule_that_gives_all_but_a_few_is_a_hint():
    failure = orders(60, lambda order, number: [0, 999, 0] if number == 7 else floored(order, 0))
    assert failure.diagnosis is None
    assert (failure.hint.nearest, failure.hint.misses) == ("rounding=floor", 1)


def test_too_few_records_name_no_cause():
    failure = orders(4, floored)
    assert failure.diagnosis is None and failure.hint.misses == 0


def test_answers_that_nothing_gives_get_no_cause():
    failure = orders(20, lambda order, number: [0, 999 + number, 0])
    assert (failure.diagnosis, failure.hint) == (None, None)


def test_the_cause_is_weighed_on_a_bounded_sample():
    failure = orders(2500, floored)
    assert failure.diagnosis.rules == {"rounding": "floor"}
    assert failure.diagnosis.cases <= 1200 and "a sample of" in failure.notes[-1]
