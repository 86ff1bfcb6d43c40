"""The oracle of each built-in contract: its input, its house rules, its answer and its laws."""
