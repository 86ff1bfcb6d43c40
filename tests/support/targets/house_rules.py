"""A correct target under the rules in the environment variable HOUSE_RULES.

HOUSE_RULES='{"allocation": {"leftover": "last"}}'. Whatever it leaves out has its default.
"""

import json
import os
import sys

# A target loaded by its path cannot count on its folder being importable.
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

import second_oracles  # noqa: E402


def _rules(contract):
    # Read on every call, so one process can be tested under several sets of rules.
    return json.loads(os.environ.get("HOUSE_RULES") or "{}").get(contract, {})


def refund_clawback(x):
    return second_oracles.refund_clawback(x, **_rules("refund-clawback"))


def parlay_settlement(legs, stake_cents):
    return second_oracles.parlay_settlement(legs, stake_cents, **_rules("parlay-settlement"))


def subledger_tieout(x):
    return second_oracles.subledger_tieout(x, **_rules("subledger-tieout"))


def journal(x):
    return second_oracles.journal(x, **_rules("journal"))


def allocation(total, weights):
    return second_oracles.allocation(total, weights, **_rules("allocation"))


def odds_conversion(price, source, target):
    return second_oracles.odds_conversion(price, source, target, **_rules("odds-conversion"))
