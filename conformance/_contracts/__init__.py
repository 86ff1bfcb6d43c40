"""What is checked: the contracts, their known faults, and how answers are compared."""
