import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import nn
from nn.sklearn import Classifier
from tests.engine import shapes

DENSE = nn.Recipe(
    [nn.Dense(32), nn.ReLU(), nn.Dense(10)], optimiser="adamw", learning_rate=0.01, epochs=10
)
WORDS = np.array(["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"])
X, Y = load_digits(return_X_y=True)


def test_scikit_learns_own_checks():
    too_exact = {"check_methods_sample_order_invariance": "It allows no rounding in float32."}
    results = check_estimator(Classifier(DENSE), expected_failed_checks=too_exact, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_the_order_of_the_images_changes_only_the_rounding(rng):
    classifier, order = Classifier(DENSE).fit(X[:100], Y[:100]), rng.permutation(20)
    in_order = classifier.predict_proba(X[:20])
    np.testing.assert_allclose(classifier.predict_proba(X[order]), in_order[order], atol=1e-6)


def test_it_trains_the_network_that_fit_does(starter):
    images, labels = starter.images[:200], starter.labels[:200]
    settings = {"batch_size": 50, "epochs": 1, "seed": 3, "threads": 1}
    ours = Classifier("quick", **settings).fit(images.reshape(200, 784), labels).network_
    theirs = nn.fit("quick", images / np.float32(255), labels, progress=False, **settings)
    np.testing.assert_array_equal(ours.vector, theirs.vector)


def test_every_setting_of_a_recipe_is_a_parameter():
    assert set(DENSE.as_dict()) - set(Classifier().get_params()) == {"name"}


def test_the_default_recipe_reads_scikit_learns_small_digits():
    assert cross_val_score(Classifier(epochs=5), X, Y, cv=2).min() > 0.9


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_search_tells_settings_apart(jobs):
    grid = {"batch_size": [16, 1024], "learning_rate": np.array([1e-6, 0.01])}
    search = GridSearchCV(Classifier(DENSE, epochs=3), grid, cv=2, n_jobs=jobs).fit(X, Y)
    assert search.best_params_ == {"batch_size": 16, "learning_rate": 0.01}
    assert search.best_estimator_.network_.about["recipe"]["batch_size"] == 16


@pytest.mark.parametrize("before", [StandardScaler(), MinMaxScaler(), PCA(20), "passthrough"])
def test_in_a_pipeline_with_pandas_and_text_labels(before):
    frame = pd.DataFrame(X, index=np.arange(len(X))[::-1]).add_prefix("pixel")
    words = pd.Series(WORDS[Y], frame.index, "category")
    pipeline = make_pipeline(before, Classifier(DENSE)).fit(frame[:1200], words[:1200])
    assert pipeline.score(frame[1200:], words[1200:]) > 0.85
    assert pipeline[-1].network_.classes == tuple(pipeline.classes_) == tuple(sorted(WORDS))


def test_a_faint_image_is_scaled_as_the_training_data_was():
    model, faint = Classifier(DENSE, epochs=1).fit(X, Y), X[:1] / 16
    among_others = model.predict_proba(np.vstack([faint, X]))[:1]
    np.testing.assert_allclose(model.predict_proba(faint), among_others, atol=1e-5)
    np.testing.assert_allclose(model.images(faint).ravel(), X[0] / 256)


def test_images_that_are_no_squares_come_whole_or_with_their_size(rng):
    images, names = shapes.arrays(60, rng, (20, 30))
    flat = images.reshape(60, -1)
    whole = Classifier(epochs=1).fit(images, names).predict_proba(images)
    sized = Classifier(epochs=1, size=(20, 30)).fit(flat, names).predict_proba(flat)
    np.testing.assert_array_equal(whole, sized)
    with pytest.raises(nn.DigitlabError, match=r"600 features is not square. Give size="):
        Classifier().fit(flat, names)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"recipe": "slow"}, "no recipe named 'slow'"),
        ({"recipe": [nn.Dense(10)]}, "a Recipe or the name of one"),
        ({"batch_size": 0}, "batch_size=0"),
        ({"size": (4, 4)}, "reads 4x4 images"),
        ({"size": 8}, r"\(height, width\)"),
    ],
)
def test_a_bad_parameter_is_named(options, cause):
    with pytest.raises(nn.DigitlabError, match=cause):
        Classifier(**options).fit(X, Y)


def test_without_the_extra_it_says_what_to_install():
    script = "import sys, nn; sys.modules['sklearn'] = None; nn.sklearn.Classifier"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install" in ended.stderr.splitlines()[-1]
