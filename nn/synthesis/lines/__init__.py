"""Made-up lines of writing, for the line network to learn from."""
