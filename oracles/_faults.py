"""Known faults."""

from ._oracle import Fault as Fault
