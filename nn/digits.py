"""What a model of digits takes in and puts out."""

SIDE = 28  # MNIST's images are 28x28.

# It has the ten digits as outputs, and may have these two after them.
DIGITS = 10
OTHER = 10
SEVERAL = 11
CLASS_NAMES = (*"0123456789", "not a digit", "several digits")
