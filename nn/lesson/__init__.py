"""The Learn view's lesson: its text, in a folder for each language, and its figures' numbers.

A figure is a function of a few small values. What is slow is the same for everyone, and is cached.
"""
