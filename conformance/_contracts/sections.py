"""The two sorts of value that a user declares. Reading a config must not load every contract."""

from typing import Literal

Section = Literal["rules", "limits"]
SECTIONS: tuple[Section, ...] = ("rules", "limits")
