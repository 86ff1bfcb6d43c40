"""What is checked: the contracts, their known faults, and how answers are compared."""

from typing import Literal

Section = Literal["rules", "limits"]
SECTIONS: tuple[Section, ...] = ("rules", "limits")
