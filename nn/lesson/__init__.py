"""The lesson of the Learn view: its text in each language, and the numbers behind its figures.

Each figure is a function of the learner's digit and a few settings, and keeps no state.
"""
