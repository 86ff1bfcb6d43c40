"""The limits and the kinds of each built-in contract, and the few families written for it."""
