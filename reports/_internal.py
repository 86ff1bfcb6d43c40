"""What the kit's other packages may use of this one, beyond its public names.

That includes every type and constant of the JSON report.
"""

# ruff: noqa: F401, F403
# mypy: implicit-reexport

from ._audit import Audit, Export, FileRead, Total, in_major_units
from ._formats import FORMATS
from ._results import *
from ._scope import Code, Coverage, Range, Scope, Source, SourceFile
from ._terminal import laid_out, terminal
from ._text import *
from ._wording import qualifications
