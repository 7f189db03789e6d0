"""Convolution as plain loops: the definition that nn/engine/layers/conv.py makes fast.

Images are (batch, channels, height, width), and kernels are (filters, channels, down, across).
Run it to see a kernel find the left and right edges of a bar.
"""

import numpy as np


def pad(images, padding):
    """Return the images inside a border of zeros."""
    return np.pad(images, [(0, 0), (0, 0), (padding[0],) * 2, (padding[1],) * 2])


def patch(image, row, column, size, stride):
    """Return a view of the pixels that the output at this row and column looks at."""
    top, left = row * stride[0], column * stride[1]
    return image[:, top : top + size[0], left : left + size[1]]


def forward(images, kernels, biases, padding=(0, 0), stride=(1, 1)):
    """Convolve. Each output is a neuron that weighs one patch, with its filter's weights."""
    x, size = pad(images, padding), kernels.shape[2:]
    rows, columns = (np.subtract(x.shape[2:], size) // stride) + 1
    y = np.zeros((len(x), len(kernels), rows, columns))
    for n, f, row, column in np.ndindex(y.shape):
        y[n, f, row, column] = (
            np.sum(patch(x[n], row, column, size, stride) * kernels[f]) + biases[f]
        )
    return y


def backward(images, kernels, dy, padding=(0, 0), stride=(1, 1)):
    """Return the gradients of the images, the kernels and the biases, given that of the output.

    A weight or a pixel takes part in many outputs, so its gradient is a sum over them.
    """
    x, size = pad(images, padding), kernels.shape[2:]
    dx, dkernels = np.zeros(x.shape), np.zeros(kernels.shape)
    for n, f, row, column in np.ndindex(dy.shape):
        doutput = dy[n, f, row, column]
        dkernels[f] += doutput * patch(x[n], row, column, size, stride)
        patch(dx[n], row, column, size, stride)[:] += doutput * kernels[f]
    (top, left), (height, width) = padding, images.shape[2:]
    return dx[:, :, top : top + height, left : left + width], dkernels, dy.sum(axis=(0, 2, 3))


if __name__ == "__main__":
    bar = np.zeros((1, 1, 5, 9))
    bar[..., 3:6] = 1
    brighter_to_the_right = np.array([[[[-1, 0, 1]] * 3]])
    print(forward(bar, brighter_to_the_right, biases=[0])[0, 0])
