"""Checks a contract with state: sends its steps, races them, and shrinks what fails."""
