"""Models: contracts with state, written as a class of commands and reads."""
