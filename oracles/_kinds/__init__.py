"""The kinds of an input's fields. Each brings its limits, its JSON form and its hard values.

A new kind is one subclass of `Kind`, and a public name in `lastcent.oracles`. The search, the
reducer, `--limit` and the CSV reader know no kind by name.
"""

# ruff: noqa: F401
# mypy: implicit-reexport

from .alternatives import Maybe, OneOf
from .base import Axis, Kind, Knob, Limit, Path, SomeOf, at, replaced
from .containers import Fields, ListOf, MapOf, as_kind
from .draw import LARGE, NUDGES, TINY, WIDTHS, Draw, DrawContext, Hints, SeededDraw, clamp
from .limits import limits_of, narrowed, walk
from .names import Alphabet, Name, numbered, plain_names
from .numbers import Money, Number, NumberText, almost_round, cancelling, fewer_digits
from .times import DateText, Day, DayCount, Instant, moved_together
from .words import Choice, Text
