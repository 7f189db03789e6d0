"""Fitting and evaluating a model: the one entry for the library, the commands and the lab."""
