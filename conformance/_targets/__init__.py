"""Targets: one interface over Python code, programs in any language, and services."""
