"""The textbook: layers, losses, optimisers, mini-batches and the training loop, in numpy.

Start with training.py. docs/architecture.md follows one update through these files.
"""
