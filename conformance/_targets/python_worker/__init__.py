"""Serves a Python target to the kit.

This package runs under the vendor's interpreter, 3.9 or later, so it may use only the standard
library. modules.py, in the folder above, describes the messages.
"""
