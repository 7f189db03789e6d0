"""Train a network that reads digits, in plain numpy: 784 pixels, 256 sigmoid neurons, 10 scores.

    python examples/from_scratch.py            learns from the sample of MNIST that digitlab ships
    python examples/from_scratch.py --mnist    learns from all of MNIST, and gets over 97% right

As in PyTorch, each image is a row, and a weight matrix has a row for each neuron. A small letter
holds one image's numbers and a capital holds a batch's: x is (784,), and X is (batch, 784).
A name such as dz is the gradient of the loss with respect to z, and has the shape of z.
"""

import argparse
from pathlib import Path

import numpy as np


def as_rows(images):
    """Turn (n, 28, 28) bytes into (n, 784) numbers, from 0 (paper) to 1 (ink)."""
    return images.reshape(len(images), -1) / 255


def sigmoid(z):
    """Squash each number in z to lie between 0 and 1."""
    return 1 / (1 + np.exp(-z))


def neuron(x, w, b):
    """Return one neuron's output: the sigmoid of its weighted sum plus its bias."""
    return sigmoid(x @ w + b)


def layer(X, W, b):
    """Return every neuron's weighted sum for every image, as (batch, neurons)."""
    return X @ W.T + b  # W is (neurons, inputs).


def softmax(Z):
    """Turn each row of scores into probabilities that add up to 1."""
    # Subtracting the top score changes no probability, and keeps exp from overflowing.
    powers = np.exp(Z - Z.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)


def forward(parameters, X):
    """Return the hidden layer's outputs and the probabilities, for one image or a batch."""
    W1, b1, W2, b2 = parameters
    H = sigmoid(layer(X, W1, b1))
    P = softmax(layer(H, W2, b2))
    return H, P


def cross_entropy(P, labels):
    """Return the loss: the mean, over the images, of -log p(the right digit)."""
    p_right = P[np.arange(len(P)), labels]
    return -np.log(p_right).mean()


def initial_parameters(hidden, rng):
    """Return [W1, b1, W2, b2]: random weights at He's scale, and biases of zero."""
    W1 = rng.normal(0, np.sqrt(2 / 784), (hidden, 784))
    W2 = rng.normal(0, np.sqrt(2 / hidden), (10, hidden))
    return [W1, np.zeros(hidden), W2, np.zeros(10)]


def gradients_of_one(parameters, x, label):
    """Return the gradients of one image's loss, as [dW1, db1, dW2, db2]."""
    W2 = parameters[2]
    h, p = forward(parameters, x)
    y = np.eye(len(p))[label]  # The right answer: 1 at the label, and 0 elsewhere.
    dscores = p - y
    dh = dscores @ W2  # Go back through the last layer,
    dz = dh * h * (1 - h)  # and then through the sigmoid.
    return [np.outer(dz, x), dz, np.outer(dscores, h), dscores]


def gradients_of_batch(parameters, X, labels):
    """Return the mean of the images' gradients, as [dW1, db1, dW2, db2]."""
    W2 = parameters[2]
    H, P = forward(parameters, X)
    Y = np.eye(P.shape[1])[labels]
    dScores = (P - Y) / len(X)  # Dividing here turns the sums below into means.
    dH = dScores @ W2
    dZ = dH * H * (1 - H)
    # One matrix product adds up the outer products of all the images.
    return [dZ.T @ X, dZ.sum(axis=0), dScores.T @ H, dScores.sum(axis=0)]


def step_downhill(parameters, gradients, learning_rate):
    """Move each parameter, in place, a small step against its gradient."""
    for parameter, gradient in zip(parameters, gradients, strict=True):
        parameter -= learning_rate * gradient


def mini_batches(X, labels, batch_size, rng):
    """Shuffle the images, and yield them with their labels a batch at a time."""
    order = rng.permutation(len(X))
    for start in range(0, len(X), batch_size):
        batch = order[start : start + batch_size]
        yield X[batch], labels[batch]


def train_one_epoch(parameters, X, labels, rng, batch_size, learning_rate):
    """Show the network every image once, and take a step downhill after each batch."""
    for X_batch, batch_labels in mini_batches(X, labels, batch_size, rng):
        gradients = gradients_of_batch(parameters, X_batch, batch_labels)
        step_downhill(parameters, gradients, learning_rate)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Train a network that reads digits.")
    parser.add_argument("--mnist", action="store_true", help="learn from all 60,000 images")
    if parser.parse_args().mnist:
        from nn.data import load  # digitlab only fetches the images, which it downloads once.

        train, test = load("mnist"), load("mnist", part="test")
        X, labels = as_rows(train.images), train.labels
        X_test, test_labels = as_rows(test.images), test.labels
        epochs = 10
    else:
        with np.load(Path(__file__).parents[1] / "nn" / "data" / "starter.npz") as sample:
            X, labels = as_rows(sample["x_train"]), sample["y_train"]
            X_test, test_labels = as_rows(sample["x_test"]), sample["y_test"]
        epochs = 5

    rng = np.random.default_rng(0)
    parameters = initial_parameters(256, rng)
    for epoch in range(1, epochs + 1):
        train_one_epoch(parameters, X, labels, rng, batch_size=32, learning_rate=0.5)
        _, P = forward(parameters, X_test)
        loss = cross_entropy(P, test_labels)
        accuracy = np.mean(P.argmax(axis=1) == test_labels)
        print(f"epoch {epoch}: test loss {loss:.2f}, {accuracy:.1%} right")
