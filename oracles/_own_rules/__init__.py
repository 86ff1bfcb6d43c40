"""A vendor's own rule: from an `@oracle` function to an oracle like any other."""
