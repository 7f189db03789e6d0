"""Code that is here only for speed. None of it is needed to understand how a network learns.

docs/performance.md says what each part saves.
"""
