"""The two sorts of value that a user declares. They are apart, so a config loads no contract."""

from typing import Literal

Section = Literal["rules", "limits"]
SECTIONS: tuple[Section, ...] = ("rules", "limits")
