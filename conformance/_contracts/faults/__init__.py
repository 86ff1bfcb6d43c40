"""Known faults that have yet to move beside their oracles."""
