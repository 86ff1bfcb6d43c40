"""Planning a run, sharing it among processes, and giving the verdict."""
