"""digitlab: a neural network in numpy that reads handwritten digits."""
