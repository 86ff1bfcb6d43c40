"""What the kit's other packages may use of this one, beyond its public names."""

from ._audit import Audit as Audit
from ._audit import Total as Total
from ._audit import in_major_units as in_major_units
from ._failures import Cause as Cause
from ._failures import Comparison as Comparison
from ._failures import Difference as Difference
from ._failures import Kind as Kind
from ._failures import ShrinkStep as ShrinkStep
from ._results import ANY_CONTRACT as ANY_CONTRACT
from ._results import FORMAT as FORMAT
from ._results import Verdict as Verdict
from ._results import overall as overall
from ._sections import Section as Section
from ._sections import code as code
from ._sections import prose as prose
from ._sections import table as table
from ._terminal import laid_out as laid_out
from ._terminal import terminal as terminal
from ._text import as_json as as_json
from ._text import clipped as clipped
from ._text import counted as counted
from ._text import encode as encode
from ._text import inert as inert
from ._text import setting as setting
from ._text import visible as visible
from ._text import visible_lines as visible_lines
