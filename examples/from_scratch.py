"""The `classic` network in plain numpy: 784 pixels, 256 sigmoid neurons and 10 outputs.

Each image is a row, as in most textbooks. The engine keeps them in columns, so its formulas are
these, transposed. `classic` also turns and shifts its images, which is left out here.
"""

from pathlib import Path

import numpy as np

DIGITS = Path(__file__).parents[1] / "nn" / "data" / "starter.npz"  # a sample of MNIST


def as_rows(images):
    """Each 28x28 image as one row of 784 numbers, from 0 (paper) to 1 (ink)."""
    return images.reshape(-1, 784) / 255


def initial_parameters(rng):
    W1 = rng.normal(0, np.sqrt(2 / 784), (784, 256))  # He's scale
    W2 = rng.normal(0, np.sqrt(2 / 256), (256, 10))
    return [W1, np.zeros(256), W2, np.zeros(10)]


def hidden_neurons(x, W1, b1):
    z = x @ W1 + b1  # each neuron's weighted sum, and its bias
    return 1 / (1 + np.exp(-z))  # the sigmoid


def softmax(logits):
    powers = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def forward(parameters, x):
    """The hidden neurons and the probabilities, for one image or a batch."""
    W1, b1, W2, b2 = parameters
    h = hidden_neurons(x, W1, b1)
    return h, softmax(h @ W2 + b2)


def loss(parameters, X, labels):
    """The mean, over the images, of -log p(the right digit)."""
    _, P = forward(parameters, X)
    return -np.log(P[np.arange(len(X)), labels]).mean()


def gradients_of_one(parameters, x, label):
    """The gradients of one image's loss, by the chain rule. x is (784,)."""
    W2 = parameters[2]
    h, p = forward(parameters, x)
    dlogits = p - np.eye(10)[label]  # what it said, less what it should have said
    dz = (dlogits @ W2.T) * h * (1 - h)  # back along W2, and through the sigmoid
    return [np.outer(x, dz), dz, np.outer(h, dlogits), dlogits]


def gradients_of_batch(parameters, X, labels):
    """The mean of those gradients over a batch. X is (batch, 784)."""
    W2 = parameters[2]
    H, P = forward(parameters, X)
    dlogits = (P - np.eye(10)[labels]) / len(X)
    dZ = (dlogits @ W2.T) * H * (1 - H)
    # A matrix product sums over the batch: every outer product at once.
    return [X.T @ dZ, dZ.sum(axis=0), H.T @ dlogits, dlogits.sum(axis=0)]


def step_downhill(parameters, gradients, learning_rate):
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter -= learning_rate * gradient


def train_one_epoch(parameters, X, labels, rng, batch_size=32, learning_rate=0.1):
    order = rng.permutation(len(X))  # shuffle
    for start in range(0, len(X), batch_size):
        batch = order[start : start + batch_size]
        gradients = gradients_of_batch(parameters, X[batch], labels[batch])
        step_downhill(parameters, gradients, learning_rate)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    with np.load(DIGITS) as data:
        X, labels = as_rows(data["x_train"]), data["y_train"]
        X_test, test_labels = as_rows(data["x_test"]), data["y_test"]
    parameters = initial_parameters(rng)
    for epoch in range(1, 6):
        train_one_epoch(parameters, X, labels, rng)
        right = np.mean(forward(parameters, X_test)[1].argmax(axis=1) == test_labels)
        print(f"epoch {epoch}: loss {loss(parameters, X, labels):.2f}, {right:.1%} right")
