"""The kinds of an input's fields: their bounds and limits, their JSON form and their Python form.

A new kind is one subclass of `SelfDrawing`, as `Text` and `Instant` are, and a public name in
`lastcent.oracles`. The search, the reducer, `--limit` and the CSV reader know no kind by name.
"""

# ruff: noqa: F401
# mypy: implicit-reexport

from .alternatives import Maybe, OneOf
from .base import Kind, Limit, Path, SelfDrawing, SomeOf
from .containers import Fields, ListOf, MapOf, as_kind
from .instants import Instant
from .limits import limits_of, narrowed, walk
from .numbers import DateText, Day, DayCount, Money, Number, NumberText
from .words import LONGEST_NAME, Alphabet, Choice, Name, Text
