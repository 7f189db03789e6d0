"""Text that reaches users: errors, translatable messages, reprs and CSV."""
