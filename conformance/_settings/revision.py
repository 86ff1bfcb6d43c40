"""Makes the old side of `compare --since`, from a copy of a git revision in a temporary folder."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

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


class Revision(NamedTuple):
    name: str
    """The tag that was given, or else the commit's id, since a branch moves on."""
    commit: str
    folder: Path
    """Where its files are."""
    address: Address
    """The target, in that folder."""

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


@contextmanager
def checked_out(ref: str, new: Address) -> Iterator[Revision]:
    """Copy a revision of the target's repository. Nothing in the repository is written."""
    path = path_of(new)
    if new.kind == "url" or new.text is None or (new.kind == "exec" and path is None):
        raise CannotRun(
            "--since needs a target whose source is in the repository: a Python or JavaScript "
            "module, or a command that names its file. Name one, or give OLD and NEW."
        )
    inside = new.folder if path is None else path if path.is_dir() else path.parent
    top = Path(git(inside, "rev-parse", "--show-toplevel")).resolve()
    try:
        commit = git(top, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except CannotRun:
        is_shallow = git(top, "rev-parse", "--is-shallow-repository") == "true"
        raise CannotRun(f"--since {ref}: {_SHALLOW if is_shallow else _UNKNOWN}") from None
    name = ref if git(top, "tag", "--list", "--", ref) == ref else commit[:12]
    with tempfile.TemporaryDirectory(prefix="lastcent-", ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve() / (top.name or "root")
        _copy(top, commit, folder, index=Path(f"{folder}.index"))
        if path and (_moved(path, top, folder) == path or not _moved(path, top, folder).exists()):
            raise CannotRun(f"--since {ref}: that revision has no {shown(path)}. {_IF_NEW}")
        _link_untracked(top, folder)
        old = replace(_address(new, path, top, folder), name=f"{new.label}@{name}")
        yield Revision(name, commit, folder, old)


def git(folder: Path, *words: str, index: Path | None = None) -> str:
    """Return what git prints in this folder, or raise CannotRun."""
    env = os.environ | ({"GIT_INDEX_FILE": str(index), "GIT_LFS_SKIP_SMUDGE": "1"} if index else {})
    try:
        done = subprocess.run([*_GIT, *words], cwd=folder, env=env, input=b"", capture_output=True)
    except OSError:
        raise CannotRun("--since needs git. Install it, and put `git` on PATH.") from None
    if done.returncode:
        said = os.fsdecode(done.stderr).strip()
        raise CannotRun(f"--since: git says: {said}\nWithout git, name two targets: OLD NEW.")
    return os.fsdecode(done.stdout).rstrip("\n")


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


def _moved(path: Path, top: Path, folder: Path) -> Path:
    """Return the same place in the copy. A place outside the repository stays as it is."""
    real = path.resolve()
    return folder / real.relative_to(top) if real.is_relative_to(top) else path


def _address(new: Address, path: Path | None, top: Path, folder: Path) -> Address:
    here = _moved(new.folder, top, folder)
    here.mkdir(parents=True, exist_ok=True)
    # The revision's own packages come before any install of the present ones.
    given = [new.folder / entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    projects = sorted(file.parent for name in _PROJECT_FILES for file in folder.rglob(name))
    tops = [here, *(_moved(entry, top, folder) for entry in given), folder, *projects]
    places = (place for root in tops for place in (root, root / "src"))
    roots = [str(at) for at in dict.fromkeys(places) if at.is_dir() and at.is_relative_to(folder)]
    text = new.text or ""
    if path and new.kind == "exec":
        search = os.pathsep.join(filter(None, [*roots, os.environ.get("PYTHONPATH")]))
        text = text.replace(str(path), str(_moved(path, top, folder)))
        new = replace(new, environment=(("PYTHONPATH", search),))
    elif path and (new.folder / (module := split_target(text)[0])).is_file():
        text = str(_moved(path, top, folder)) + text[len(module) :]
    return replace(new, text=text, folder=here, import_paths=tuple(roots))
