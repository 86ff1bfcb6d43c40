"""Private copies of a user's modules, rewritten as they are imported so that they are exact.

A copy lives under a package of its own, such as `lastcent_rule_1.shop.fees`. So a target that
shares a module with the rule is left as it was, and no two rules' files share a helper.
"""

import ast
import builtins
import importlib
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from decimal import Context, DefaultContext, getcontext, localcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.metadata import version
from importlib.util import find_spec, module_from_spec, resolve_name, spec_from_file_location
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from .._exact import Inexact
from .hooks import BUILTINS, plain_hooks
from .ownership import PRIVATE_PREFIX, is_users
from .rewrite import HOOKS, made_exact
from .stand_ins import STAND_INS

SOURCE = "__lastcent_source__"
"""The name under which a private module holds its own text."""

_START = Context(traps=DefaultContext.traps)
_PACKAGES: dict[str, "PrivateModules"] = {}


class PrivateModules:
    """The copies of one rule's file, and of the user's modules that it imports."""

    def __init__(self, home: Path, roots: Sequence[Path] = (), rewrites: bool = True) -> None:
        """`home` is the rule's file. Imports look in `roots` before they look in the usual way."""
        self.home, self.rewrites = home.resolve(), rewrites
        self.name = f"{PRIVATE_PREFIX}{len(_PACKAGES) + 1}"
        self.files = [str(self.home)]
        self.context: Context | None = None
        """The context of Decimals as these modules left it, if they have a use for one."""
        self._roots = list(map(str, roots))
        self._own: dict[str, ModuleSpec | None] = {}
        _PACKAGES[self.name] = self
        sys.modules[self.name] = module_from_spec(ModuleSpec(self.name, None, is_package=True))
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)
        PathFinder.invalidate_caches()

    def new_module(self, name: str, file: str, source: str) -> ModuleType:
        """Return an empty private module for this source. `execute` runs statements in it."""
        module = sys.modules[f"{self.name}.{name}"] = ModuleType(f"{self.name}.{name}")
        module.__package__ = module.__name__.rpartition(".")[0]
        vars(module).update({"__file__": file, "__builtins__": BUILTINS, SOURCE: source})
        return module

    def load_home(self, source: str) -> ModuleType:
        """Run the rule's file. It has the name by which its neighbours would import it."""
        folders = takewhile(lambda folder: (folder / "__init__.py").is_file(), self.home.parents)
        packages = [*folders][::-1]
        name = ".".join([*(folder.name for folder in packages), self.home.stem.replace(".", "_")])
        if packages:
            self._roots.append(str(packages[0].parent))
        module = self.new_module(name, str(self.home), source)
        self.execute(module, ast.parse(source, self.home).body)
        return module

    def execute(self, module: ModuleType, statements: list[ast.stmt]) -> None:
        tree, space = ast.Module(statements, []), vars(module)
        tree = made_exact(tree, space[SOURCE]) if self.rewrites else tree
        exec(compile(tree, space["__file__"], "exec", dont_inherit=True), space)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """Keep to these modules what they do to `sys.path` and to the context of Decimals."""
        path, writes = sys.path[:], sys.dont_write_bytecode
        sys.path[:0], sys.dont_write_bytecode = self._roots, True
        try:
            with plain_hooks(), localcontext(self.context or _START), redirect_stdout(sys.stderr):
                yield
                if "decimal" in self._own or repr(getcontext()) != repr(_START):
                    self.context = getcontext()
        finally:
            self._roots += [entry for entry in sys.path if entry not in (*path, *self._roots)]
            sys.path[:], sys.dont_write_bytecode = path, writes

    def private_name(self, name: str) -> str:
        """Return the name under which to import a module: its own, unless it is the user's."""
        return f"{self.name}.{name}" if self.own_spec(name.partition(".")[0]) else name

    def own_spec(self, top: str) -> ModuleSpec | None:
        """Return where a top-level module is, if it is the user's."""
        if top not in self._own:
            spec = self._spec(top)
            places = [spec.origin] if spec and spec.has_location else []
            places = places or [*(spec and spec.submodule_search_locations or ())]
            self._own[top] = spec if any(self._is_users(place) for place in places) else None
        return self._own[top]

    def _spec(self, top: str) -> ModuleSpec | None:
        is_loaded = top in sys.modules
        if top.startswith(PRIVATE_PREFIX) or top in ("lastcent", "__main__"):
            return None
        if top in sys.stdlib_module_names and (is_loaded or top in sys.builtin_module_names):
            return None
        spec = PathFinder.find_spec(f"{self.name}.{top}", [*self._roots, *sys.path])
        if not spec or (is_loaded and not self._roots):
            with suppress(ValueError):
                return find_spec(top)
        return spec

    def _is_users(self, place: Any) -> bool:
        path = Path(place)
        return is_users(path, path.parents[path.name.startswith("__init__.")], self.home)


def modules_of(space: dict[str, Any] | None) -> PrivateModules | None:
    """Return the private modules that these globals belong to, if any."""
    return _PACKAGES.get(str((space or {}).get("__name__")).partition(".")[0])


def users_line(error: BaseException) -> tuple[str, int] | None:
    """Return the file and line of the user's code at which an error arose."""
    for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
        if SOURCE in frame.f_globals and not frame.f_code.co_filename.startswith("<"):
            return frame.f_code.co_filename, line
    return None


def not_loaded(file: str, error: BaseException, shown: Callable[[str], str] = str) -> str:
    """Return the message for an error that a rule's file raised as it loaded."""
    file, line = users_line(error) or (file, 1)
    if isinstance(error, SyntaxError):
        file, line = error.filename or file, error.lineno or 1
    name = "" if isinstance(error, Inexact) else f"{type(error).__name__}: "
    cause = getattr(error, "msg", error)
    return f"{shown(file)}, line {line}: the oracle did not load. {name}{cause}. Fix that line."


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        package, _, inside = name.partition(".")
        if not (modules := _PACKAGES.get(package)):
            return None
        found = PathFinder.find_spec(name, path) if "." in inside else modules.own_spec(inside)
        if not found:
            return None
        spec: ModuleSpec | None = ModuleSpec(name, None)
        if found.has_location and (file := found.origin):
            loader = _Loader(name, file) if file.endswith(".py") else None
            spec = spec_from_file_location(name, file, loader=loader)
        if spec and found.submodule_search_locations is not None:
            spec.submodule_search_locations = list(found.submodule_search_locations)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        source, modules = self.get_source(self.name) or "", _PACKAGES[self.name.partition(".")[0]]
        vars(module).update({"__builtins__": BUILTINS, SOURCE: source})
        if source.strip():
            modules.files.append(str(Path(self.path).resolve()))
        # A module that a function imports must not load under the hooks of a faulty variant.
        with plain_hooks():
            modules.execute(module, ast.parse(source, self.path).body)


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    modules = modules_of(globals or sys._getframe(1).f_globals)
    private = modules.private_name(name) if modules and not level else name
    module = builtins.__import__(private, globals, locals, fromlist, level)
    if private == name or fromlist:
        return module
    return sys.modules[".".join(private.split(".")[:2])]


def _import_module(name: str, package: str | None = None) -> ModuleType:
    modules = modules_of(sys._getframe(1).f_globals)
    name = resolve_name(name, package)
    return importlib.import_module(modules.private_name(name) if modules else name)


def _of_exact_text(run: Callable[..., Any]) -> Callable[..., Any]:
    """Return `eval` or `exec`, made to rewrite the text that it is given."""

    def run_exactly(code: Any, space: Any = None, names: Any = None) -> Any:
        if space is None:
            space, names = sys._getframe(1).f_globals, names or sys._getframe(1).f_locals
        if (allowed := space.setdefault("__builtins__", BUILTINS)) is not BUILTINS:
            space["__builtins__"] = {**(allowed or {}), HOOKS: BUILTINS[HOOKS]}
        if isinstance(code, str):
            tree = ast.parse(code := code.strip(), mode=run.__name__)
            code = compile(made_exact(tree, code), "<string>", run.__name__)
        return run(code, space, names)

    return run_exactly


BUILTINS["__import__"] = _import
STAND_INS[id(importlib.import_module)] = _import_module
STAND_INS[id(version)] = lambda name: version(re.sub(rf"^{PRIVATE_PREFIX}\d+\.", "", name))
STAND_INS |= {id(run): _of_exact_text(run) for run in (eval, exec)}
