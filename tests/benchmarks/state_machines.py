"""What a user of Hypothesis alone would write for two systems of tests/corpus/models.

It has bundles for references, retries, and restarts between commands. It holds every answer
against the same model. Hypothesis has no way to race commands, or to kill one in the middle.
"""

import os
import runpy
import tempfile
import time
import uuid
from itertools import count, takewhile
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)
from support.model_corpus import FOLDER

from lastcent.oracles._own_rules.copies import exact_copy

HOLDS, CAPTURES = Bundle("holds"), Bundle("captures")
BUYER, ACCOUNT = st.sampled_from(["ann", "bob"]), st.sampled_from(["ops", "ads", "travel"])


def amounts(most):
    """Small amounts meet each other's edges, and large ones meet the limits."""
    return st.integers(1, 20) | st.integers(1, most)


class WrongAnswer(Exception):
    pass


class Machine(RuleBasedStateMachine):
    def __init__(self, model_class):
        super().__init__()
        self.model, self.book, self.count, self.accepted = model_class(), uuid.uuid4().hex, 0, []
        self.restart()
        self.expect({"op": "open"}, "ok")

    def expect(self, command, right):
        if (given := self.target(self.book, command)) != right:
            raise WrongAnswer(f"{command}: {given!r} in place of {right!r}")

    def read(self, op, **fields):
        self.expect({"op": op, **fields}, getattr(self.model, op)(**fields))

    def send(self, op, takes_id=False, **fields):
        """Return the command's id for a bundle, if it is accepted."""
        self.count += 1
        command = {"op": op, "id": f"c{self.count}", **fields}
        right = getattr(self.model, op)(*[command["id"]] * takes_id, **fields) or "ok"
        self.expect(command, right)
        if isinstance(right, str) and right != "ok":
            return multiple()
        self.accepted.append((command, right))
        return command["id"]

    @rule(data=st.data())
    def retry(self, data):
        if self.accepted:
            self.expect(*self.accepted[data.draw(st.integers(0, len(self.accepted) - 1))])

    @rule()
    def restart(self):
        """Run the target's file again, so that it forgets what it kept in memory."""
        space = {"__name__": "target"}
        exec(self.code, space)
        self.target = space[self.name]


class MarketplaceEscrow(Machine):
    name, AMOUNT = "marketplace_escrow", amounts(10**8)

    @rule(buyer=BUYER, amount=AMOUNT)
    def fund(self, **fields):
        self.send("fund", **fields)

    @rule(target=HOLDS, buyer=BUYER, amount=AMOUNT)
    def hold(self, **fields):
        return self.send("hold", takes_id=True, **fields)

    @rule(target=CAPTURES, hold=HOLDS, amount=AMOUNT)
    def capture(self, **fields):
        return self.send("capture", takes_id=True, **fields)

    @rule(hold=HOLDS)
    def release(self, hold):
        self.send("release", hold=hold)

    @rule(capture=CAPTURES, amount=AMOUNT)
    def refund(self, **fields):
        self.send("refund", **fields)

    @rule(amount=AMOUNT)
    def payout(self, amount):
        self.send("payout", amount=amount)

    @rule(days=st.integers(1, 20))
    def wait(self, days):
        self.send("wait", days=days)

    @rule(hold=HOLDS)
    def held(self, hold):
        self.read("held", hold=hold)

    @invariant()
    def balances(self):
        self.read("takings")
        for buyer in self.model.cash:
            self.read("available", buyer=buyer)


class PrepaidCredit(Machine):
    name, AMOUNT = "prepaid_credit", amounts(10**7)

    @rule(account=ACCOUNT, amount=AMOUNT)
    def top_up(self, **fields):
        self.send("top_up", **fields)

    @rule(account=ACCOUNT, limit=st.just(0) | AMOUNT)
    def set_limit(self, **fields):
        self.send("set_limit", **fields)

    @rule(target=HOLDS, account=ACCOUNT, amount=AMOUNT, days=st.integers(1, 30))
    def reserve(self, **fields):
        return self.send("reserve", takes_id=True, **fields)

    @rule(reservation=HOLDS, amount=AMOUNT)
    def settle(self, **fields):
        self.send("settle", **fields)

    @rule(reservation=HOLDS)
    def cancel(self, reservation):
        self.send("cancel", reservation=reservation)

    @rule(source=ACCOUNT, to=ACCOUNT, amount=AMOUNT)
    def transfer(self, **fields):
        self.send("transfer", **fields)

    @rule(days=st.integers(1, 10))
    def wait(self, days):
        self.send("wait", days=days)

    @invariant()
    def balances(self):
        for account in self.model.posted:
            self.read("balance", account=account)
            self.read("spendable", account=account)


MACHINES = {kind.name: kind for kind in (MarketplaceEscrow, PrepaidCredit)}


def finds(model, fault, seconds):
    """Return whether the state machine gets a wrong answer within that time."""
    machine = MACHINES[model]
    machine.code = compile((FOLDER / model / "target.py").read_bytes(), "target.py", "exec")
    model_class = exact_copy(runpy.run_path(str(FOLDER / model / "model.py"))[machine.__name__])
    budget = settings(
        max_examples=100,
        phases=[Phase.generate],
        report_multiple_bugs=False,
        derandomize=False,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as books, patch.dict(os.environ, FAULT=fault, BOOKS=books):
        # Hypothesis has no time budget, so it gets new seeds until the time is up.
        for number in takewhile(lambda _: time.monotonic() < deadline, count(1)):
            try:
                factory = seed(number)(lambda: machine(model_class))
                run_state_machine_as_test(factory, settings=budget)
            except WrongAnswer:
                return True
    return False
