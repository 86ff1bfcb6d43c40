"""What the user asked for, by flag, config or keyword."""
