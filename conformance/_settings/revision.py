"""Makes the old side of `compare --since`, from a copy of a git revision in a temporary folder."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from lastcent.reports import Result

from .._errors import CannotRun
from .._io.files import shown
from .address import Address, split_target
from .settings import path_of

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_GIT = ["git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.splitIndex=false"]
_IF_NEW = "If it is new since then, name a later revision, or write a rule with `lastcent init`."
_SHALLOW = (
    "this clone is shallow, and lacks that revision. Run `git fetch --unshallow --tags`. In GitHub "
    "Actions, give actions/checkout `fetch-depth: 0`."
)
_UNKNOWN = "git knows no such revision. Name a tag, a branch or a commit, or `git fetch --tags`."


def git(folder: Path, *words: str, index: Path | None = None, seconds: float | None = None) -> str:
    """Return what git prints in a folder. Raises CannotRun, or TimeoutExpired after `seconds`."""
    env = os.environ | ({"GIT_INDEX_FILE": str(index), "GIT_LFS_SKIP_SMUDGE": "1"} if index else {})
    try:
        done = subprocess.run(
            [*_GIT, *words], cwd=folder, env=env, input=b"", capture_output=True, timeout=seconds
        )
    except OSError:
        raise CannotRun("--since needs git. Install it, and put `git` on PATH.") from None
    if done.returncode:
        said = os.fsdecode(done.stderr).strip()
        raise CannotRun(f"--since: git says: {said}\nWithout git, name two targets: OLD NEW.")
    return os.fsdecode(done.stdout).rstrip("\n")


@contextmanager
def checked_out(ref: str, new: Address) -> Iterator["Revision"]:
    with tempfile.TemporaryDirectory(prefix="lastcent-", ignore_cleanup_errors=True) as temporary:
        yield Revision(ref, new, Path(temporary).resolve())


class Revision:
    """A copy of a revision of the target's repository. Nothing in the repository is written."""

    def __init__(self, ref: str, new: Address, temporary: Path) -> None:
        path = path_of(new)
        if new.kind == "url" or new.text is None or (new.kind == "exec" and path is None):
            raise CannotRun(
                "--since needs a target whose source is in the repository: a Python or JavaScript "
                "module, or a command that names its file. Name one, or give OLD and NEW."
            )
        inside = new.folder if path is None else path if path.is_dir() else path.parent
        self._top = top = Path(git(inside, "rev-parse", "--show-toplevel")).resolve()
        try:
            self.commit = git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except CannotRun:
            is_shallow = git(top, "rev-parse", "--is-shallow-repository") == "true"
            raise CannotRun(f"--since {ref}: {_SHALLOW if is_shallow else _UNKNOWN}") from None
        # A branch moves on, so only a tag keeps its name.
        self.name = ref if git(top, "tag", "--list", "--", ref) == ref else self.commit[:12]
        self.folder = temporary / (top.name or "root")
        _copy(top, self.commit, self.folder, index=Path(f"{self.folder}.index"))
        if path and (self._moved(path) == path or not self._moved(path).exists()):
            raise CannotRun(f"--since {ref}: that revision has no {shown(path)}. {_IF_NEW}")
        _link_untracked(top, self.folder)
        self.address = replace(self._in_copy(new, path), name=f"{new.label}@{self.name}")

    def _moved(self, path: Path) -> Path:
        """Return the same place in the copy. A place outside the repository stays as it is."""
        real = path.resolve()
        return self.folder / real.relative_to(self._top) if real.is_relative_to(self._top) else path

    def _in_copy(self, new: Address, path: Path | None) -> Address:
        copy, here, text = self.folder, self._moved(new.folder), new.text or ""
        here.mkdir(parents=True, exist_ok=True)
        # The revision's own packages come before any install of the present ones.
        search = os.environ.get("PYTHONPATH", "")
        given = (self._moved(new.folder / entry) for entry in search.split(os.pathsep))
        projects = sorted(file.parent for name in _PROJECT_FILES for file in copy.rglob(name))
        places = (at for root in (here, *given, copy, *projects) for at in (root, root / "src"))
        roots = [str(at) for at in dict.fromkeys(places) if at.is_dir() and at.is_relative_to(copy)]
        if path and new.kind == "exec":
            text = text.replace(str(path), str(self._moved(path)))
            search = os.pathsep.join(filter(None, [*roots, search]))
            new = replace(new, environment=(("PYTHONPATH", search),))
        elif path and (new.folder / (module := split_target(text)[0])).is_file():
            text = str(self._moved(path)) + text[len(module) :]
        return replace(new, text=text, folder=here, import_paths=tuple(roots))

    def describe_in(self, result: Result) -> None:
        """Have a result name OLD's files by the revision, since the folder will be gone."""

        def renamed(text: str) -> str:
            return text.replace(f"{shown(self.folder)}{os.sep}", f"{self.name}:")

        result.loaded = list(map(renamed, result.loaded))
        if result.reason.startswith(self.address.label):
            result.reason = f"{renamed(result.reason)}\n{_IF_NEW}"
        for failure in result.failures:
            failure.changed_lines = {renamed(f): n for f, n in failure.changed_lines.items()}
        if code := result.scope and result.scope.old_code:
            code.commit, code.has_changes = self.commit, False
            for file in code.files:
                file.path = renamed(file.path)


def _copy(top: Path, commit: str, folder: Path, index: Path) -> None:
    """Write a commit's files, with its submodules. `git archive` would leave some out."""
    folder.mkdir(parents=True, exist_ok=True)
    git(top, "read-tree", commit, index=index)
    git(top, "checkout-index", "--all", f"--prefix={folder.as_posix()}/", index=index)
    for entry in git(top, "ls-tree", "-r", "-z", commit).split("\0"):
        about, _, name = entry.partition("\t")
        if about.startswith("160000") and (top / name / ".git").exists():
            _copy(top / name, about.split()[2], folder / name, index)


def _link_untracked(top: Path, folder: Path) -> None:
    """Lend the copy what no commit holds: installed packages, and generated Python modules."""
    for ignored in ([], ["--ignored"]):
        words = "ls-files", "-z", "--others", "--directory", "--exclude-standard", *ignored
        for name in map(Path, git(top, *words).split("\0")):
            is_install = name.name == "node_modules" or (top / name / "pyvenv.cfg").exists()
            if is_install or (ignored and name.suffix == ".py"):
                with suppress(OSError):
                    (folder / name).symlink_to(top / name)
