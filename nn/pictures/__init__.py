"""From an image file, in any format and within limits, to an upright and opaque picture."""
