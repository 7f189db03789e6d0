"""Synthesise lines of writing, for the line network to train on.

text.py chooses what a line says. handwriting.py writes it with the characters of samples.py, or
typeface.py prints it. ink.py turns that into pixels, on the backgrounds of paper.py, and
training.py packs the lines into batches.
"""
