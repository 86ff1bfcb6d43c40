"""Turns wrong replies into failures: diagnoses, shrinks, confirms, locates and describes them."""
