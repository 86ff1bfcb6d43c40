"""The real Python worker loads the code that the user meant, and says which files those were."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import write
from support.opened import opened
from support.packages import ADAPTER, CASE, declare, python_of, shop

from lastcent.conformance import CannotRun


def answer(name, **options):
    with opened(name, **options) as target:
        return target.call(CASE)[0]


@pytest.mark.parametrize("inside", ["", "/src"], ids=["flat", "src"])
@pytest.mark.parametrize("marked", [True, False], ids=["project", "bare"])
@pytest.mark.parametrize("init", [True, False], ids=["package", "namespace"])
def test_an_adapter_imports_its_own_checkout(site, monkeypatch, inside, marked, init):
    shop(site, "installed")
    for version in ("v1", "v2"):
        shop(version + inside, version, init)
        write(f"{version}/tests/adapter.py", ADAPTER)
        write(f"{version}/{'pyproject.toml' if marked else 'notes'}", "")
    assert answer("v1/tests/adapter.py") == "v1"
    monkeypatch.chdir("v2")
    assert (answer("../v1/tests/adapter.py"), answer("tests/adapter.py")) == ("v1", "v2")


@pytest.mark.parametrize("folder", ["src", "lib", "."])
@pytest.mark.parametrize("source", [ADAPTER, "from .util import allocation"])
def test_a_package_with_no_init_is_checked_and_not_its_copy(site, folder, source):
    shop(site, "installed")
    shop(folder, "named", init=False)
    write(f"{folder}/shop/money.py", source)
    assert answer(f"{folder}/shop/money.py") == "named"


def test_a_relative_import_can_climb():
    shop("src", "named", init=False)
    write("src/shop/api/v1.py", "from ..util import allocation")
    assert answer("src/shop/api/v1.py") == "named"


@pytest.mark.parametrize("folder", ["examples/shop", "src/shop", "shop"])
def test_a_folder_that_is_only_named_for_a_library_does_not_hide_it(site, folder):
    shop(site, "library")
    write(f"{folder}/adapter.py", ADAPTER)
    assert answer(f"{folder}/adapter.py") == "library"


@pytest.mark.parametrize("name", ["shop/money.py", "shop/adapter.py", "adapter.py"])
def test_a_plain_folder_that_shares_one_module_with_a_library_does_not_hide_it(site, name):
    shop(site, "library")
    write("examples/shop/money.py", "")
    assert answer(str(write(f"examples/{name}", ADAPTER))) == "library"


@pytest.mark.parametrize("folder", ["examples/shop", "my-adapters", "json"])
def test_relative_imports_work_whatever_the_folder_is_called(site, folder):
    shop(site, "library")
    write(f"{folder}/helper.py", ADAPTER)
    write(f"{folder}/adapter.py", "from .helper import allocation")
    assert answer(f"{folder}/adapter.py") == "library"


def test_a_package_below_a_plain_folder_is_loaded_once():
    shop("src/backend", "named")
    write("src/backend/shop/__init__.py", "open('loaded', 'x').close()")
    assert answer("src/backend/shop/money.py") == "named"


@pytest.mark.parametrize("folder", ["src", "lib", "."])
def test_the_other_parts_of_a_namespace_package_stay_installed(site, folder):
    shop(site / "acme", "installed")
    write(site / "acme/core.py", "")
    shop(f"{folder}/acme", "named", init=False)
    source = "import acme.core\nfrom acme.shop.util import allocation"
    assert answer(write(f"{folder}/acme/shop/money.py", source)) == "named"


def test_a_checkout_hides_neither_the_standard_library_nor_the_package_that_it_tests(site):
    shop(site, "installed")
    for name in ("src/fractions.py", "tests/shop/__init__.py", "tests/shop/util.py"):
        write(name, "raise SystemError")
    write("tests/unit/adapter.py", f"import fractions\n{ADAPTER}")
    assert answer("tests/unit/adapter.py") == "installed"


def test_two_packages_with_one_entry_point_are_both_named(site):
    declare(site, "first", "money = first.money")
    declare(site, "second", "money = second.money")
    with pytest.raises(CannotRun, match="first.money and second.money"):
        answer("money")


@pytest.mark.parametrize(
    ("entry_point", "contracts"),
    [
        ("money = till:allocation", None),
        ("money = till:split", ["allocation"]),
        ("allocation = till:split", None),
        ("money = till:Till", None),
        ("money = till:instance", None),
    ],
)
def test_an_entry_point_may_name_a_function_or_an_object(site, entry_point, contracts):
    source = """
        def lastcent_setup(): Till.label = "set up"
        def allocation(total, weights): return Till.label
        split = allocation
        class Till:
            lastcent_setup, allocation = staticmethod(lastcent_setup), staticmethod(split)
        instance = Till()
    """
    write(site / "till.py", source)
    declare(site, "till", entry_point)
    assert answer(entry_point.split()[0], contracts=contracts) == "set up"


def test_the_files_are_the_users_own_and_the_named_one_is_first(site):
    shop(site, "installed")
    write(site / "library.py", "")
    write(site / "ours.py", "")
    write(site / "ours-1.dist-info/direct_url.json", '{"dir_info": {}, "url": "file:///ours"}')
    write(site / "ours-1.dist-info/RECORD", "ours.py,,")
    write("fees.py", "")
    write("unused.py", "")
    write("till.py", f"import decimal, library, msgspec, ours, fees\n{ADAPTER}")

    def names(name):
        with opened(name) as target:
            return [os.path.basename(path) for path in target.loaded.files]

    assert names("till.py") == ["till.py", "ours.py", "fees.py"]
    assert names("shop.money") == ["money.py", "__init__.py", "util.py"]


def test_only_the_very_same_code_has_one_identity():
    write("till.py", "def allocation(total, weights): pass\ndef split(total, weights): pass")

    def identity(name):
        with opened(name, contracts=["allocation"]) as target:
            return target.loaded.identity

    assert identity("till.py") == identity("till") != identity("till.py:split")


@pytest.mark.parametrize(
    ("body", "told"),
    [("raise OSError('still locked')", "OSError: still locked"), ("os._exit(1)", "did not finish")],
)
def test_a_teardown_that_fails_is_recorded(body, told):
    write("till.py", f"import os\nallocation = max\ndef lastcent_teardown(): {body}")
    with opened("till.py") as target:
        assert not target.loaded.teardown_error
    assert told in target.loaded.teardown_error


def test_the_teardown_runs_though_the_loaded_files_cannot_be_listed():
    source = """
        import sys
        def allocation(total, weights): sys.modules[1] = sys
        def lastcent_teardown(): open("torn", "w").close()
    """
    answer(str(write("till.py", source)))
    assert Path("torn").exists()


@pytest.mark.parametrize("python", [lambda: python_of("3.9"), lambda: None], ids=["3.9", "ours"])
def test_an_async_target_runs_on_the_loop_that_it_loaded_with(python):
    source = """
        import asyncio, collections, enum
        lock = asyncio.Lock()
        loop = asyncio.get_event_loop()
        async def hold():
            async with lock:
                await asyncio.sleep(0)
        async def allocation(total, weights):
            await asyncio.gather(hold(), hold())
            return collections.deque([asyncio.get_running_loop() is loop])
    """
    write("src/till/money.py", source)
    assert answer("src/till/money.py", python=python()) == [True]


@pytest.mark.parametrize("function", ["oracles.allocation", "partial(oracles.allocation)"])
def test_a_built_in_oracle_as_the_target_is_refused(function):
    imports = "from functools import partial\nfrom lastcent import oracles"
    write("till.py", f"{imports}\nallocation = {function}\ndef journal(x): pass")
    with pytest.raises(CannotRun, match="allocation is the oracle itself"), opened("till.py"):
        pass


@pytest.mark.parametrize(
    "hook",
    [
        "def lastcent_setup(): yield",
        "async def lastcent_reset(): yield",
        "import contextlib\n@contextlib.contextmanager\ndef lastcent_teardown(): yield",
    ],
)
def test_a_hook_that_yields_is_refused_since_it_would_never_run(hook):
    write("money.py", f"def allocation(total, weights): ...\n{hook}")
    with pytest.raises(CannotRun, match="has a `yield`"), opened("money.py"):
        pass


@pytest.mark.parametrize(
    ("contexts", "told"), [("getcontext()", 1), ("getcontext(), DefaultContext", 0), ("", 0)]
)
def test_a_decimal_context_that_other_threads_would_lack_is_recorded(contexts, told):
    setting = f"for context in [{contexts}]: context.rounding = ROUND_HALF_UP"
    write("till.py", f"from decimal import *\n{setting}\ndef journal(x): pass")
    with opened("till.py") as target:
        assert target.loaded.decimal_context == "prec=28, rounding=ROUND_HALF_UP" * told


def test_bytecode_from_before_an_edit_in_the_same_second_is_not_run():
    shop(".", "old")
    write("adapter.py", ADAPTER)
    subprocess.run([sys.executable, "-m", "compileall", "-q", "shop"], check=True)
    compiled = os.stat("shop/util.py")
    write("shop/util.py", Path("shop/util.py").read_text().replace("old", "new"))
    os.utime("shop/util.py", ns=(compiled.st_atime_ns, compiled.st_mtime_ns))
    assert answer("adapter.py") == "new"


def test_a_folder_of_tests_does_not_hide_the_package_that_it_is_named_for():
    shop("src", "source")
    for name in ("__init__", "test_util"):
        write(f"tests/shop/{name}.py", "")
    write("tests/adapter.py", ADAPTER)
    assert answer("tests/adapter.py") == "source"


@pytest.mark.parametrize("hook", ["lastcent_setup", "lastcent_reset"])
@pytest.mark.parametrize("kind", ["def", "async def"])
def test_the_decimal_context_that_an_async_hook_sets_holds_for_the_calls(hook, kind):
    source = f"""
        from decimal import Context, getcontext, setcontext
        async def {hook}(): setcontext(Context(prec=6))
        {kind} allocation(total, weights): return getcontext().prec
    """
    assert answer(str(write("adapter.py", source))) == 6


def test_the_file_that_is_named_wins_over_a_folder_of_its_name():
    shop(".", "named")
    write("shop/util/__init__.py", "def allocation(total, weights): return 'left over'")
    assert answer("shop/util.py") == "named"


@pytest.mark.parametrize("name", ["src/shop/pool.py", "tests/adapter.py"])
@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_the_processes_of_a_pool_import_the_same_tree(site, name, method):
    shop(site, "installed")
    shop("src", "source", init=False)
    source = f"""
        import multiprocessing
        from shop import util
        def allocation(*both):
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                return pool.apply(util.allocation, both)
    """
    assert answer(str(write(name, source))) == "source"


def test_an_annotation_may_name_what_only_a_type_checker_imports():
    source = """
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from ledger import Cents
        def allocation(total: Cents, weights: list[Cents]) -> list[Cents]: return weights
    """
    assert answer(str(write("till.py", source)), python=python_of("3.14")) == [1]


def test_a_killed_target_runs_no_teardown_and_starts_again():
    write("till.py", "allocation = lambda *_: 1\ndef lastcent_teardown(): open('torn', 'w')")
    with opened("till.py") as target:
        module = target.target
        module.kill()
        module.stop()
        assert not Path("torn").exists() and not target.loaded.teardown_error
        module.start(60)
        assert target.call(CASE) == [1]
