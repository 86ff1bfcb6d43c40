"""boilpayment-credits, on the ledger in memory that boilpayment-core ships.

The library keeps the lots, picks which to spend, refuses an overdraft, expires what is left and
works out every balance. The adapter turns days into times.
"""

from datetime import UTC, datetime, timedelta
from typing import Any

from boilpayment_core import FixedClock, InMemoryLedger, InsufficientBalanceError, Policy
from boilpayment_credits import ConsumeCreditsInput, GrantPoolInput, consume, grant_promo

DAY_ZERO = datetime(2000, 1, 1, tzinfo=UTC)


async def run(ledger: InMemoryLedger, key: str, command: dict[str, Any]) -> int:
    # Commands run at midnight, the very instant at which that day's lots expire.
    clock = FixedClock(DAY_ZERO + timedelta(command["day"]))
    if command["op"] == "balance":
        return (await ledger.balance("member", None, clock.now())).available
    request = {
        "customer_id": "member",
        "amount": command["amount"],
        "ledger": ledger,
        "clock": clock,
        "idempotency_key": key,
    }
    if command["op"] == "earn":
        expires = None if command["expires"] is None else DAY_ZERO + timedelta(command["expires"])
        return (await grant_promo(GrantPoolInput(expires_at=expires, **request))).entry.amount
    if command["op"] == "refund":
        raise NotImplementedError("boilpayment-credits has no call that undoes a redemption")
    try:
        spent = await consume(ConsumeCreditsInput(policy=Policy(), **request))
    except InsufficientBalanceError:
        return 0
    return -sum(entry.amount for entry in spent.entries)


async def points_ledger(x: dict[str, Any]) -> list[int]:
    ledger = InMemoryLedger()
    return [await run(ledger, str(key), command) for key, command in enumerate(x["commands"])]
