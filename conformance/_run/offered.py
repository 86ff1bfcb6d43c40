"""Moved to the reports."""

from lastcent.reports._internal import never_offered

__all__ = ["never_offered"]
