"""The names of the race checker."""

from ._raced import KILL, LOST, RETRY, UNSENT, Command, History, HistoryChecker

__all__ = ["KILL", "LOST", "RETRY", "UNSENT", "Command", "History", "HistoryChecker"]
