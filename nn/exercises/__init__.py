"""The Code exercises: their texts, the checker, and the Python runtime that browsers run it in."""
