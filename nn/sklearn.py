"""A recipe as a scikit-learn classifier. It needs the `sklearn` extra."""

from collections.abc import Sequence
from math import ceil, isqrt
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from nn.engine.arrays import Array, Size
from nn.engine.augmentation import Augmentation
from nn.engine.layers import Conv, Layer, MaxPool
from nn.engine.optimisers import Optimiser
from nn.model import inputs
from nn.model.recipes import RECIPES, Recipe
from nn.text.errors import DigitlabError
from nn.training import fitting

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "nn.sklearn needs the sklearn extra: pip install 'scikit-learn>=1.6'"
    ) from error

MIN_SIDE = 20  # The shipped recipes' convolutions and shifts need this much room.


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier that trains a Recipe, or the recipe of that name.

    A setting that is not None changes the recipe. X is images, or flat rows: of `size` if that is
    given, and else of squares. Its values may be on any scale. After `fit`, `network_` is the
    Network, and `images(X)` is its input.
    """

    def __init__(
        self,
        recipe: Recipe | str = "quick",
        *,
        size: Size | None = None,
        threads: int | None = None,
        layers: Sequence[Layer] | None = None,
        initialisation: str | None = None,
        optimiser: str | type[Optimiser] | None = None,
        learning_rate: float | None = None,
        schedule: str | None = None,
        weight_decay: float | None = None,
        label_smoothing: float | None = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        shuffle: bool | None = None,
        augmentation: Augmentation | None = None,
        real_handwriting: bool | None = None,
        seed: int | None = None,
    ) -> None:
        # scikit-learn finds the parameters in this signature, and wants each kept as it came.
        self.recipe, self.size, self.threads = recipe, size, threads
        self.layers, self.initialisation, self.optimiser = layers, initialisation, optimiser
        self.learning_rate, self.schedule = learning_rate, schedule
        self.weight_decay, self.label_smoothing = weight_decay, label_smoothing
        self.batch_size, self.epochs, self.shuffle = batch_size, epochs, shuffle
        self.augmentation, self.real_handwriting, self.seed = augmentation, real_handwriting, seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train a new network on the images X and their labels y."""
        rows, y = validate_data(self, X, y, allow_nd=True, ensure_min_samples=2, dtype=np.float32)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        recipe = self._recipe_for(len(rows))
        self.size_ = size_of(rows, recipe) if self.size is None else as_size(self.size)
        may_enlarge = recipe.name in RECIPES and min(self.size_) > 1
        self.zoom_ = ceil(MIN_SIDE / min(self.size_)) if may_enlarge else 1
        self.range_ = range_of(rows)
        self.network_ = fitting.fit(
            recipe,
            self._as_images(rows),
            labels,
            classes=[str(name) for name in self.classes_],
            threads=self.threads,
            progress=False,
        )
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the probability of each of `classes_`, for each image."""
        images = self.images(X)
        return self.network_.predict(images)

    def predict(self, X: ArrayLike) -> Array:
        """Return the likeliest label for each image."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def images(self, X: ArrayLike) -> Array:
        """Return X shaped, scaled and enlarged as the training data was, for `network_`."""
        check_is_fitted(self, "network_")
        return self._as_images(validate_data(self, X, reset=False, allow_nd=True, dtype=np.float32))

    def _as_images(self, X: Array) -> Array:
        (black, span), zoom = self.range_, self.zoom_
        images = inputs.as_images(((X - black) / span).clip(0, 1), self.size_)
        return images.repeat(zoom, axis=1).repeat(zoom, axis=2) if zoom > 1 else images

    def _recipe_for(self, count: int) -> Recipe:
        settings = {name: getattr(self, name, None) for name in Recipe.__struct_fields__}
        changes = {name: value for name, value in settings.items() if value is not None}
        if isinstance(self.recipe, Recipe):
            return self.recipe.replace(**changes)
        if not isinstance(self.recipe, str):
            raise DigitlabError(
                f"The recipe is a Recipe or the name of one, not {self.recipe!r:.80}."
            )
        return fitting.named_recipe(self.recipe, count, **changes)


def as_size(size: Size) -> Size:
    """Return `size` as a tuple, or refuse it."""
    if np.shape(size) != (2,):
        raise DigitlabError(f"The size is (height, width), not {size!r:.80}.")
    return size[0], size[1]


def size_of(X: Array, recipe: Recipe) -> Size:
    """Return the images' size. Rows that are not square stay rows, if the recipe allows that."""
    if X.ndim > 2 or isqrt(X.shape[1]) ** 2 == X.shape[1]:
        return inputs.size_of(X)
    has_windows = any(isinstance(layer, Conv | MaxPool) for layer in recipe.layers)
    if has_windows or recipe.augmentation != Augmentation():
        raise DigitlabError(
            f"This recipe needs images, and a row of {X.shape[1]} features is not square. Give "
            "size=(height, width), or a recipe of dense layers with no augmentation."
        )
    return 1, X.shape[1]


def range_of(X: Array) -> tuple[Array, Array]:
    """Return the value that stands for black, and how far white is from it.

    Pixels share one scale. Negative values show that a scaler has given each feature its own, and
    then a pixel that is seldom inked has values so large that they would dim all the rest.
    """
    black, span = (X.min(axis=0), np.ptp(X, axis=0)) if X.min() < 0 else (np.float32(0), X.max())
    return np.asarray(black), np.where(span > 0, span, 1)
