"""Experiments on a trained network, for the Explore view. They keep nothing, and know no HTTP."""
