"""What a test needs in order to show a failure without the kit."""

import hashlib
from typing import Any, Literal

from msgspec import Struct

BETWEEN, EITHER, ANYTHING = "lastcent_between", "lastcent_either", "lastcent_anything"
"""The one key of an object in a pattern: two bounds as text, a list of patterns, or true."""


class Recipe(Struct, kw_only=True, omit_defaults=True):
    """How a failure's target is called, and what its answer is held to."""

    kind: Literal["python", "javascript", "program", "service"]
    how: dict[str, Any]
    """Where the target is. A path starts at the repository's root, or else at the run's folder."""
    seconds: float
    """The time for one call."""
    right: Any = None
    """A pattern of the right answers: JSON data, which may hold the three special objects."""
    is_open: bool = False
    """Whether no pattern can list the right answers. The wrong one is then ruled out."""
    laws: str = ""
    """Python statements that assert the laws on `answer`, which say more than that."""
    script: list[tuple[dict[str, Any], Any]] = []
    """For a stateful contract: each command, in order, with its right answer."""


def sealed(comment_mark: str, text: str) -> str:
    """Return a source file with a first line that shows whether the rest was edited."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{comment_mark} Written by lastcent, and replaced unless it is edited. {digest}\n{text}"
