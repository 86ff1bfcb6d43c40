"""Small packages, in a checkout or installed, for the Python worker to choose between."""

from support import write

CASE = {"total": 1, "weights": [1]}


ADAPTER = "from shop.util import allocation"


def shop(folder, label, init=True):
    """A package whose answer says which copy it is."""
    write(f"{folder}/shop/util.py", f"def allocation(total, weights): return {label!r}")
    write(f"{folder}/shop/money.py", ADAPTER)
    if init:
        write(f"{folder}/shop/__init__.py", "")


def declare(site, package, entry_point):
    info = site / f"{package}-1.dist-info"
    write(info / "METADATA", f"Name: {package}\nVersion: 1\n")
    write(info / "entry_points.txt", f"[lastcent.implementations]\n{entry_point}\n")
