"""The network and its training, in numpy. It knows nothing of digits, files or the web."""
