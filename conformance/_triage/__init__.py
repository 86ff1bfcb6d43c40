"""From a wrong reply to a failure: diagnose, shrink, confirm, describe."""
