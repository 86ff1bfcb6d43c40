"""Plans a run, checks each contract, and gives the verdict."""
