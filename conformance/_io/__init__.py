"""Strict reading and whole writing."""
