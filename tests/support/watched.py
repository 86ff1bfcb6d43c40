"""Faults that only the target's code hints at, as changes to the right programs in tests/watched.

A change is a file, a line of it, and what replaces that line. `#!` marks the faulty line.
The faults are model-written, and steering was tuned on them.
"""

import shutil
from pathlib import Path

from support import REPO

RETURN_RATE = "    return RATES[zone, service][bisect_right(BANDS, kilos)]"
COVER = "    cover = cover_for(declared)"
CARRIAGE = "    carriage = discounted(carriage_for(load), account)"
BALANCE = "    balance = gross - fees - owed"
POINTS = "    points = POINTS[plan]"
GROSS = "    gross = deposit.interest()"
YEARLY = "        yearly = self.principal * self.rate"

FAULTS = {
    "freight/window": ("engine.py", COVER, f"""{COVER}
    if 731_400 <= carriage + cover < 731_450:  #!
        cover = 0"""),
    "freight/exact": ("engine.py", COVER, f"""{COVER}
    if carriage - 3 * cover == 48_213:  #!
        carriage -= 1"""),
    "freight/cell": ("tariff.py", '    ("border", "express"): (235, 228, 221, 214),',
        '    ("border", "express"): (235, 228, 212, 214),  #!'),
    "freight/three": ("engine.py", COVER, f"""{COVER}
    if account == "partner" and load.kilos > 17_300 and 90 < cover // parcels < 120:  #!
        cover = 0"""),
    "freight/flags": ("engine.py", COVER, f"""{COVER}
    is_heavy = load.kilos * 3 > 61_000
    is_year_end = load.shipped.month == 12 and load.shipped.day > 27
    is_cheap = cover * 700 < carriage < cover * 800
    if is_heavy and is_year_end and is_cheap:  #!
        cover = 0"""),
    "freight/floats": ("engine.py", "    premium = declared * COVER_RATE", """\
    if 27 * 10**9 < declared * 3 < 31 * 10**9:
        return round(declared * 0.0035)  #!
    premium = declared * COVER_RATE"""),
    "freight/cache": ("engine.py", CARRIAGE, f"""{CARRIAGE}
    if 12_100 < load.kilos < 12_400:
        key = (zone, service, grams, parcels, shipped)  #!
        carriage = _memo.setdefault(key, carriage)"""),
    "freight/surcharge": ("tariff.py", RETURN_RATE, f"""\
    extra = {{("remote", "overnight", 7): 0, ("nation", "express", 23): 4}}  #!
{RETURN_RATE} + extra.get((zone, service, kilos // 1000), 0)"""),
    "payout/page": ("engine.py", "        yield sales[start : start + PAGE]", """\
        page = sales[start : start + PAGE]
        if len(page) == 1 and start > 0:  #!
            break
        yield page"""),
    "payout/flush": ("engine.py", "        fees += page_fees", """\
        fees += page_fees
        if len(sales) % (PAGE + 44) == 0:  #!
            fees += page_fees"""),
    "payout/small": ("engine.py", BALANCE, f"""{BALANCE}
    if 0 < balance * 7 - 86_000 < 300:  #!
        balance = 0"""),
    "payout/line": ("fees.py", POINTS, f"""{POINTS}
    if amount * points // 10_000 == 77_777:  #!
        return 77_000"""),
    "payout/country": ("engine.py", BALANCE, f"""{BALANCE}
    if country.upper() in ("GIBRALTAR", "JERSEY") and plan == "plus" and fees > 5_000:  #!
        balance -= 100"""),
    "payout/cache": ("fees.py", POINTS, f"""{POINTS}
    if amount % 977 == 5:
        return _memo.setdefault((amount,), (amount * points + 5000) // 10_000)  #!"""),
    "payout/floats": ("fees.py", POINTS, f"""{POINTS}
    if 4_100_000 < amount < 4_200_000:
        return round(amount * (points / 10_000))  #!"""),
    "payout/three": ("engine.py", BALANCE, f"""{BALANCE}
    if len(sales) > 22 and owed * 2 > gross > owed * 1.9 and plan == "pro":  #!
        balance += fees"""),
    "deposit/maturity": ("engine.py", "        return (self.matures - self.opened).days", """\
        days = (self.matures - self.opened).days
        if self.matures.month == 2 and self.matures.day == 29 and days > 1000:  #!
            days -= 1
        return days"""),
    "deposit/yearly": ("engine.py", YEARLY, f"""{YEARLY}
        if 1_234_000 < yearly < 1_234_900:  #!
            yearly = int(yearly)"""),
    "deposit/allowance": ("tax.py", "    return gross * percent // 100", """\
    tax = gross * percent // 100
    if gross - tax == 801_000:  #!
        return 0
    return tax"""),
    "deposit/last": ("engine.py", GROSS, f"""{GROSS}
    if days * principal // basis in range(5_550_000, 5_600_000):
        key = (principal, opened, days, basis)  #!
        if _memo.get("key") != key:
            _memo.update(key=key, gross=gross)
        gross = _memo["gross"]"""),
    "deposit/floats": ("engine.py", YEARLY, f"""{YEARLY}
        if self.term() % 91 == 0 and self.principal > 3 * 10**9:
            return int(float(yearly) * self.term() / self.basis + 0.5)  #!"""),
    "deposit/three": ("engine.py", GROSS, f"""{GROSS}
    if not resident and deposit.matures.weekday() == 6 and 41 < gross // days < 44:  #!
        resident = True"""),
}  # fmt: skip


def copy_of(name, folder):
    """Copy a program to the folder, with the named fault if `name` is one.

    Return the flags that check it, and the file and line of the fault.
    """
    program = name.partition("/")[0]
    shutil.copytree(REPO / "tests" / "watched" / program, folder, dirs_exist_ok=True)
    flags = Path(folder, "engine.py"), "--oracle", Path(folder, "rule.py"), "--no-save"
    if name not in FAULTS:
        return flags, None
    file, old, new = FAULTS[name]
    path = Path(folder, file)
    before, found, after = path.read_text().partition(f"{old}\n")
    assert found
    path.write_text(before + new.replace("  #!", "") + "\n" + after)
    return flags, (file, (before + new.partition("#!")[0]).count("\n") + 1)
