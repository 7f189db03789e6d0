"""Two ways to convolve by matrix products. Both give what examples/convolution.py's loops give."""
