"""Synthesise lines of writing, and train the line network on them.

text.py chooses what a line says. handwriting.py writes it with the characters of samples.py, or
typeface.py prints it. ink.py turns that into pixels, on the backgrounds of paper.py, and
training.py packs the lines into batches.
"""
