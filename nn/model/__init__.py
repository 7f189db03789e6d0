"""A network as its users meet it: named classes, checked inputs, answers and recipes."""
