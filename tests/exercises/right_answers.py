"""Right answers in many styles. Each is a function's body, with `;` or lines between statements."""

UNPACK = "W1, b1, W2, b2 = parameters\n"
STARTS = "range(0, len(X), batch_size)"

RIGHT = {
    "as_rows": [
        "return images.reshape(-1, 784).astype(np.float32) / 255",
        "return np.array([image.flatten() / 255.0 for image in images])",
        "return [[pixel / 255 for line in image for pixel in line] for image in images]",
        "X = images.astype(float); X /= 255; return X.reshape(X.shape[0], 28 * 28)",
        "return np.interp(images, [0, 255], [0, 1]).reshape(len(images), -1)",
    ],
    "sigmoid": [
        "return 0.5 * (1 + np.tanh(z / 2))",
        "return np.exp(-np.logaddexp(0, -z))",
        "return 1 / (1 + np.e ** -np.clip(z, -50, 50))",
        "return np.where(z >= 0, 1 / (1 + np.exp(-z)), np.exp(z) / (1 + np.exp(z)))",
        "import math; return np.vectorize(lambda v: 1 / (1 + math.exp(-v)))(z)",
        "return np.reciprocal(1 + np.exp(-np.asarray(z, np.float32)))",
        "out = np.empty_like(z); up = z >= 0; out[up] = 1 / (1 + np.exp(-z[up]))\n"
        "e = np.exp(z[~up]); out[~up] = e / (1 + e); return out",
        "from scipy.special import expit; return expit(z)",
    ],
    "neuron": [
        "total = b\nfor value, weight in zip(x, w):\n    total += value * weight\n"
        "return sigmoid(total)",
        "return float(sigmoid(np.einsum('i,i', x, w) + b))",
        "import math; return 1 / (1 + math.exp(-math.fsum(x * w) - b))",
        "return sigmoid(np.float32(x) @ np.float32(w) + np.float32(b))",
        "return sigmoid(layer(x[None], w[None], np.array([b])))[0, 0]",
    ],
    "layer": [
        "return np.einsum('...i,ni->...n', X, W) + b",
        "return np.einsum('bi,ni->bn', X, W) + b[None]",
        "return (W @ X.T).T + b",
        "return [[sum(x * w) + bias for w, bias in zip(W, b)] for x in X]",
        "Z = np.float32(X) @ np.float32(W).T; Z += b; return Z",
    ],
    "softmax": [
        "E = np.exp(Z.T - Z.T.max(axis=0)); return (E / E.sum(axis=0)).T",
        "return np.exp(Z - np.logaddexp.reduce(Z, axis=-1, keepdims=True))",
        "Z = Z.astype(np.float32); Z -= Z.max(-1)[..., None]; E = np.exp(Z)\n"
        "return E / (E.sum(-1)[..., None] + 1e-12)",
        "Z = np.float32(Z); return np.exp(Z - np.logaddexp.reduce(Z, axis=-1, keepdims=True))",
        "if Z.ndim > 1:\n    return np.array([softmax(row) for row in Z])\n"
        "import math; powers = [math.exp(z - max(Z)) for z in Z]\n"
        "return [power / sum(powers) for power in powers]",
    ],
    "forward": [
        UNPACK + "H = sigmoid(X @ W1.T + b1); return [H, softmax(H @ W2.T + b2)]",
        "H = sigmoid(layer(X, *parameters[:2])); return H, softmax(layer(H, *parameters[2:]))",
        "W1, b1, W2, b2 = map(np.float32, parameters)\n"
        "H = sigmoid(np.float32(X).dot(W1.T) + b1); return H, softmax(H.dot(W2.T) + b2)",
    ],
    "cross_entropy": [
        "return -np.mean(np.log(P[range(len(P)), labels] + 1e-12))",
        "return float(-np.log(P[range(len(P)), labels] + 1e-6).mean())",
        "return -np.sum(np.eye(10)[labels] * np.log(np.clip(P, 1e-7, 1 - 1e-7))) / len(P)",
        "import math; return sum(-math.log(p[y]) for p, y in zip(P, labels)) / len(labels)",
        "return -np.log(np.take_along_axis(np.float32(P), labels[:, None], 1)).mean()",
    ],
    "initial_parameters": [
        "def he(n, m):\n    return rng.standard_normal((n, m), np.float32) * (2 / m) ** 0.5\n"
        "return he(hidden, 784), np.zeros(hidden), he(10, hidden), np.zeros(10)",
        "def he(n, m):\n    return rng.uniform(-1, 1, (m, n)).T * np.sqrt(6 / m)\n"
        "return [he(hidden, 784), np.zeros(hidden), he(10, hidden), np.zeros(10)]",
        "def he(n, m):\n    return rng.normal(size=(n, m)).clip(-2.5, 2.5) * np.sqrt(2 / m)\n"
        "return (a for a in [he(hidden, 784), np.zeros(hidden), he(10, hidden), np.zeros(10)])",
        "def he(n, m):\n    return np.random.randn(n, m) / np.sqrt(m / 2)\n"
        "return [he(hidden, 784), np.zeros(hidden), he(10, hidden), np.zeros(10)]",
        "def he(n, m):\n    return np.array([rng.normal(0, np.sqrt(2 / m), m) for _ in range(n)])\n"
        "W2 = he(10, hidden); return [he(hidden, 784), np.zeros(hidden), W2, np.zeros(10)]",
    ],
    "gradients_of_one": [
        UNPACK + "h, p = forward(parameters, x); p[label] -= 1; dz = W2.T @ p * h * (1 - h)\n"
        "return dz[:, None] * x, dz, p[:, None] * h, p",
        UNPACK + "h, p = forward(parameters, x); d = p - np.eye(10, dtype='f4')[label]\n"
        "dz = np.array([sum(d * W2[:, j]) * (h[j] - h[j] ** 2) for j in range(len(h))])\n"
        "return [np.einsum('i,j', dz, x), dz, np.einsum('i,j', d, h), d]",
        "return gradients_of_batch(parameters, x[None], np.array([label]))",
        # By finite differences, on a copy.
        "nudged = [array.copy() for array in parameters]\n"
        "gradients = [np.zeros_like(array) for array in nudged]\n"
        "for array, gradient in zip(nudged, gradients):\n"
        "    for at in np.ndindex(array.shape):\n"
        "        for sign in 1, -1:\n"
        "            array[at] += sign * 1e-5\n"
        "            gradient[at] -= sign * np.log(forward(nudged, x)[1][label]) / 2e-5\n"
        "            array[at] -= sign * 1e-5\n"
        "return gradients",
    ],
    "gradients_of_batch": [
        "each = [gradients_of_one(parameters, x, y) for x, y in zip(X, labels)]\n"
        "return tuple(np.mean(parts, axis=0) for parts in zip(*each))",
        UNPACK + "H, D = map(np.float32, forward(parameters, X)); n = len(X)\n"
        "D[np.arange(n), labels] -= 1; dZ = D @ np.float32(W2) * H * (1 - H)\n"
        "return [np.einsum('bi,bj->ij', dZ, X) / n, dZ.mean(0), (H.T @ D).T / n, D.mean(0)]",
    ],
    "step_downhill": [
        "for i in range(4):\n    parameters[i] -= learning_rate * gradients[i]",
        "for p, g in zip(parameters, gradients):\n    p[...] = p - np.float32(learning_rate * g)",
        "for p, g in zip(parameters, gradients):\n    np.subtract(p, learning_rate * g, out=p)\n"
        "return parameters",
        "parameters[:] = [p - learning_rate * g for p, g in zip(parameters, gradients)]",
    ],
    "mini_batches": [
        "order = np.arange(len(X)); rng.shuffle(order); X, labels = X[order], labels[order]\n"
        f"return [(X[i : i + batch_size], labels[i : i + batch_size]) for i in {STARTS}]",
        "parts = np.array_split(np.argsort(rng.random(len(X))), -(-len(X) // batch_size))\n"
        "return ([np.float32(X[rows]), labels[rows]] for rows in parts)",
        "order = rng.choice(len(X), len(X), replace=False)\n"
        f"cuts = {STARTS}[1:]; return zip(np.split(X[order], cuts), np.split(labels[order], cuts))",
        "pairs = list(zip(X, labels)); rng.shuffle(pairs)\nwhile pairs:\n"
        "    yield tuple(map(np.array, zip(*pairs[:batch_size]))); del pairs[:batch_size]",
        f"order = rng.permutation(len(X))\nfor i in rng.permutation({STARTS}):\n"
        "    rows = np.sort(order[i : i + batch_size]); yield X[rows], list(labels[rows])",
        "import random; order = random.sample(range(len(X)), len(X))\n"
        f"for i in {STARTS}:\n    rows = order[i : i + batch_size]; yield X[rows], labels[rows]",
    ],
    "train_one_epoch": [
        "for batch in list(mini_batches(X, labels, batch_size, rng))[::-1]:\n"
        "    step_downhill(parameters, gradients_of_batch(parameters, *batch), learning_rate)",
        f"order = np.argsort(rng.random(len(X)))\nfor i in {STARTS}:\n"
        "    rows = order[i : i + batch_size]\n"
        "    gradients = gradients_of_batch(parameters, np.float32(X[rows]), labels[rows])\n"
        "    for p, g in zip(parameters, gradients):\n        p -= learning_rate * np.float32(g)",
        "for x, y in mini_batches(X, labels, rng=rng, batch_size=batch_size):\n"
        "    each = [gradients_of_one(parameters, *pair) for pair in zip(x, y)]\n"
        "    step_downhill(parameters, [sum(g) for g in zip(*each)], learning_rate / len(x))",
    ],
}
