"""The kit's own child processes: the run, its jobs, and the helper that makes cases ahead."""
