"""Private copies of a user's modules, rewritten as they are imported so that they are exact.

A copy lives under a package of its own, such as `lastcent_rule_1.shop.fees`. So a target that
shares a module with the rule is left as it was, and no two rules' files share a helper.

A rule that Python imported in the usual way, as a user's pytest does, gets a twin: its module is
run again as a private one, without its tests. One that was made inside a function is compiled
again, and takes with it the values that it had.
"""

import ast
import builtins
import importlib
import inspect
import re
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from decimal import Context, DefaultContext, getcontext, localcontext
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.metadata import version
from importlib.util import find_spec, module_from_spec, resolve_name, spec_from_file_location
from itertools import takewhile
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any

from .._exact import Exact, Inexact, Operation
from .hooks import BUILTINS, STAND_INS, plain_hooks
from .language import OracleMistake
from .ownership import PRIVATE_PREFIX, is_users
from .rewrite import HOOKS, definition_of, enclosed, made_exact, names_bound, names_in, recompiled

SOURCE = "__lastcent_source__"
"""The name under which a private module holds its own text."""

_START = Context(traps=DefaultContext.traps)
_PACKAGES: dict[str, "PrivateModules"] = {}
_COPY = "__lastcent_copy__"
_MOST_DIGITS = 12
_TEST = re.compile("[tT]est")
_OF_A_CLASS = ("__dict__", "__weakref__")


class PrivateModules:
    """The copies of one rule's file, and of the user's modules that it imports."""

    def __init__(self, home: Path, roots: Sequence[Path] = (), rewrites: bool = True) -> None:
        """`home` is the rule's file. Imports look in `roots` before they look in the usual way."""
        self.home, self.rewrites = home.resolve(), rewrites
        self.name = f"{PRIVATE_PREFIX}{len(_PACKAGES) + 1}"
        self.files = [str(self.home)]
        """The real paths of the user's files that have been loaded, the rule's own first."""
        self.context: Context | None = None
        """The context of Decimals as these modules left it, if they have a use for one."""
        self._roots = list(map(str, roots))
        self._own: dict[str, ModuleSpec | None] = {}
        _PACKAGES[self.name] = self
        sys.modules[self.name] = module_from_spec(ModuleSpec(self.name, None, is_package=True))
        if _Importer not in sys.meta_path:
            sys.meta_path.insert(0, _Importer)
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
            places: list[Any] = [spec.origin] if spec and spec.has_location else []
            places = places or [*(spec and spec.submodule_search_locations or ())]
            self._own[top] = spec if any(self._is_users(Path(place)) for place in places) else None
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

    def _is_users(self, path: Path) -> bool:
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


@contextmanager
def load_errors(
    file: str, mistake: type[Exception], shown: Callable[[str], str] = str
) -> Iterator[None]:
    """Raise whatever a rule's file raises as it loads as a `mistake`, with the user's line."""
    try:
        yield
    except mistake:
        raise
    except (Exception, Inexact, SystemExit) as error:
        file, line = users_line(error) or (file, 1)
        if isinstance(error, SyntaxError):
            file, line = error.filename or file, error.lineno or 1
        name = "" if isinstance(error, Inexact) else f"{type(error).__name__}: "
        problem = f"the oracle did not load. {name}{getattr(error, 'msg', error)}"
        raise mistake(f"{shown(file)}, line {line}: {problem}. Fix that line.") from None


class _Importer(SourceFileLoader):
    """Finds and loads the modules whose names start with that of some PrivateModules."""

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
            loader = _Importer(name, file) if file.endswith(".py") else None
            spec = spec_from_file_location(name, file, loader=loader)
        if spec and found.submodule_search_locations is not None:
            spec.submodule_search_locations = list(found.submodule_search_locations)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        source, modules = self.get_source(self.name) or "", _PACKAGES[self.name.partition(".")[0]]
        vars(module).update({"__builtins__": BUILTINS, SOURCE: source})
        if source.strip() and (file := str(Path(self.path).resolve())) not in modules.files:
            modules.files.append(file)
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


def _of_exact_text(run: Operation) -> Operation:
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


def exact_copy(thing: Any, holder: Any = None) -> Any:
    """Return the twin of a function or a class, in a private copy of its module.

    `holder` is what a decorator made of it. If the module names that, its twin is returned.
    """
    space = _globals_of(thing)
    if SOURCE in space:
        return thing
    if not Path(space.get("__file__") or "").is_file():
        raise OracleMistake(
            f"{thing.__name__} has no source file, so its arithmetic cannot be made exact. "
            "Save it in a .py file, and import it from there."
        )
    with load_errors(space["__file__"], OracleMistake):
        return _copy_of(space).twin(thing, {}, holder)


def _globals_of(thing: Any) -> dict[str, Any]:
    members = vars(thing).values() if isinstance(thing, type) else [thing]
    for member in map(inspect.unwrap, members):
        if type(member) is FunctionType and member.__module__ == thing.__module__:
            return member.__globals__
    return getattr(sys.modules.get(thing.__module__), "__dict__", {})


def _copy_of(space: dict[str, Any]) -> "_ModuleCopy":
    # A module that is reloaded keeps its globals, and gets a new spec.
    if _COPY not in space or space[_COPY].spec is not space.get("__spec__"):
        space[_COPY] = _ModuleCopy(space)
    return space[_COPY]  # type: ignore[no-any-return]


class _ModuleCopy(PrivateModules):
    """The private copy of a module that Python has imported, which holds its twins."""

    def __init__(self, space: dict[str, Any]) -> None:
        super().__init__(Path(file := space["__file__"]))
        self._space, self.spec = space, space.get("__spec__")
        name = self.spec.name if self.spec else "__main__"
        source = importlib.util.decode_source(self.home.read_bytes())
        if package := space.get("__package__"):
            # A package often imports its own modules, which must then not be half made.
            with self.loading(), suppress(ModuleNotFoundError):
                importlib.import_module(f"{self.name}.{package}")
        loaded = sys.modules.get(f"{self.name}.{name}")
        self._module = loaded or self.new_module(name, file, source)
        self._waiting = [] if loaded else ast.parse(source, file).body
        self._future = [s for s in self._waiting if getattr(s, "module", "") == "__future__"]
        self._spared = _for_tests(self._waiting)

    def _run(self, needed: set[str]) -> dict[str, Any]:
        """Run what the original has run so far, and return the copy's globals."""
        frames = traceback.walk_stack(sys._getframe())
        lines = [line for frame, line in frames if frame.f_locals is self._space]
        due = [
            statement
            for statement in self._waiting
            if (statement.end_lineno or 0) < min(lines, default=sys.maxsize)
            if statement not in self._spared or needed & names_bound(statement)
        ]
        self._waiting = [statement for statement in self._waiting if statement not in due]
        try:
            with self.loading():
                self.execute(self._module, [*self._future, *due])
        except BaseException:
            del self._space[_COPY]
            raise
        return vars(self._module)

    def twin(self, thing: Any, made: dict[int, Any], holder: Any = None) -> Any:
        """Find or make the twin of a function or a class. `made` has those made so far, by id."""
        for wanted in (thing,) if holder is None else (holder, thing):
            names = {name for name, value in self._space.items() if value is wanted}
            private = self._run(names)
            for name in sorted(names & private.keys()):
                return private[name]
        carried = partial(self._carried, made)
        if isinstance(thing, type):
            members = {k: carried(v) for k, v in vars(thing).items() if k not in _OF_A_CLASS}
            return type(thing)(thing.__name__, tuple(map(carried, thing.__bases__)), members)
        code, file, source = thing.__code__, self._module.__file__, vars(self._module)[SOURCE]
        if code.co_filename != file or not (node := definition_of(code, source)):
            raise OracleMistake(
                f"The source of {thing.__name__} is not in {file}, so its arithmetic cannot be "
                "made exact. Write it there with `def`."
            )
        cells = {name: CellType() for name in code.co_freevars}
        new, space = recompiled(code, node, source), self._run(names_in(node))
        twin = made[id(thing)] = FunctionType(new, space, thing.__name__, None, (*cells.values(),))
        for name, value in enclosed(thing).items():
            cells[name].cell_contents = carried(value)
        twin.__defaults__ = tuple(map(carried, thing.__defaults__ or ()))
        twin.__kwdefaults__ = {k: carried(v) for k, v in (thing.__kwdefaults__ or {}).items()}
        twin.__annotations__, twin.__doc__ = thing.__annotations__, thing.__doc__
        vars(twin).update(vars(thing))
        return twin

    def _carried(self, made: dict[int, Any], value: Any) -> Any:
        """Return a value as a twin should see it. What has no twin is treated as a library's."""
        if type(value) is float and len(repr(value).strip("-0.")) <= _MOST_DIGITS:
            # So short a float is a literal: arithmetic leaves 15 digits or more.
            with suppress(ValueError):
                return Exact(repr(value))
        if isinstance(value, staticmethod | classmethod):
            return type(value)(self._carried(made, value.__func__))
        if isinstance(value, property):
            return property(*(self._carried(made, f) for f in (value.fget, value.fset, value.fdel)))
        if isinstance(value, ModuleType):
            names = [name for name in sys.modules if f"{name}.".startswith(f"{value.__name__}.")]
            with self.loading():
                copies = map(self.private_name, sorted(names))
                return [*map(importlib.import_module, copies), value][0]
        is_top_class = isinstance(value, type) and "<locals>" not in value.__qualname__
        if type(value) is FunctionType or is_top_class:
            space = _globals_of(value)
            file = Path(space.get("__file__") or "")
            root = file.parents[space["__name__"].count(".")] if file.is_file() else None
            if root and SOURCE not in space and is_users(file, root, self.home):
                return made.get(id(value)) or _copy_of(space).twin(value, made)
        return value


def _for_tests(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that pytest would collect, and the imports that only they use."""
    definitions = (s for s in body if isinstance(s, ast.FunctionDef | ast.ClassDef | ast.Assign))
    tests: list[ast.stmt] = [s for s in definitions if any(map(_TEST.match, names_bound(s)))]
    only_theirs = names_in(tests) - names_in([s for s in body if s not in tests])
    imports = (s for s in body if isinstance(s, ast.Import | ast.ImportFrom))
    return tests + [s for s in imports if names_bound(s) <= only_theirs]
