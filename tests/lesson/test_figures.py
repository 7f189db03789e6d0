"""Check that each figure's numbers are the network's own, and support what its chapter says."""

from base64 import b64decode

import numpy as np
import pytest
from pytest import approx

import nn
from examples import convolution, from_scratch
from nn.lesson import text
from nn.lesson.loss_surface import LossSurface, is_on_map
from tests.drawings import SHAPES, png

START = [-2.5, -1.3]  # The page drops the ball here at first.
FIELDS = text.text_fields()


def unpack(tiles):
    """Return the numbers that the server packed into small pictures."""
    data = np.frombuffer(b64decode(tiles["data"]), np.int8)
    return data.reshape(tiles["shape"]) * tiles["scale"] / 127


def assert_pictures(tiles, expected):
    np.testing.assert_allclose(unpack(tiles).squeeze(), expected, atol=tiles["scale"] / 127)


def as_parameters(network):
    """Return a network's parameters as examples/from_scratch.py keeps them."""
    return [a.squeeze().astype(float) for layer in network.params for a in layer.values()]


def mean_loss(parameters, images, labels):
    _, P = from_scratch.forward(parameters, images.reshape(len(labels), -1))
    return from_scratch.cross_entropy(P, labels)


@pytest.fixture
def trained():
    return as_parameters(nn.load("classic"))


@pytest.fixture
def untrained():
    return as_parameters(nn.RECIPES["classic"].build())


def test_a_drawing_is_784_numbers_of_which_four_in_five_are_zero(client, starter):
    for written in "1358":
        reply = client.post("/learn/digit", data=png(written), content_type="image/png").json
        assert (len(reply["pixels"]), reply["label"]) == (FIELDS["pixels"], int(written))
        assert np.mean(np.equal(reply["pixels"], 0)) > 0.7
    assert np.mean(starter.images == 0) == approx(0.8, abs=0.02)
    assert client.get("/learn/example/1").json["pixels"] == starter.images[1].ravel().tolist()


@pytest.mark.parametrize("drawing", ["42", SHAPES["star"]])
def test_a_drawing_that_is_not_one_digit_gets_no_label(drawing, client):
    reply = client.post("/learn/digit", data=png(drawing), content_type="image/png").json
    assert reply["label"] is None


def test_a_neuron_is_a_real_one_and_levels_off(ask, image, trained):
    hidden = from_scratch.forward(trained, image.ravel())[0]
    for choice in (0, 7):
        reply = ask("neuron", choice=choice)
        number = reply["numbers"][choice]
        assert reply["output"] == approx(hidden[number], abs=1e-5)
        assert reply["for"] + reply["against"] + reply["bias"] == approx(reply["z"], abs=1e-5)
        assert_pictures(reply["products"], trained[0][number].reshape(28, 28) * image)
    outputs = [ask("neuron", bias_change=change)["output"] for change in (-15, 0, 15)]
    assert 0 <= outputs[0] < 0.01 < outputs[1] < 0.99 < outputs[2] <= 1


def test_adding_to_every_score_changes_no_probability(ask, image, trained):
    usual, raised = ask("layers"), ask("layers", offset=3)
    assert usual["shares"] == approx(from_scratch.forward(trained, image.ravel())[1], abs=1e-5)
    assert raised["shares"] == approx(usual["shares"])
    assert raised["powers"] == approx(np.exp(3) * np.array(usual["powers"]))
    assert FIELDS["parameters"] == sum(array.size for array in trained)


def test_the_loss_doubles_from_a_tenth_to_a_hundredth(ask, image, trained, untrained):
    for is_trained, parameters in ((True, trained), (False, untrained)):
        expected = mean_loss(parameters, image, [5])
        assert ask("loss", is_trained=is_trained)["loss"] == approx(expected, abs=1e-4)
    tenth, hundredth = (ask("loss", probability=p)["loss"] for p in (0.1, 0.01))
    assert (tenth, hundredth) == approx((FIELDS["chance_loss"], FIELDS["hundredth_loss"]))
    assert hundredth == approx(2 * tenth)
    assert ask("loss", is_trained=True, label=1)["loss"] > hundredth  # a lie


@pytest.fixture(scope="module")
def real_loss(starter):
    """Return a function that gives the whole network's loss, with the dials really turned."""
    surface, data = LossSurface(), starter.subset(slice(FIELDS["map_images"]))

    def loss_at(position):
        parameters = as_parameters(surface.network)
        parameters[2] += np.tensordot(position, surface.dials, 1)
        return mean_loss(parameters, from_scratch.as_rows(data.images), data.labels)

    return loss_at


def test_the_maps_rings_are_the_real_loss(client, real_loss):
    contours = client.get("/learn/contours").json
    assert real_loss([0, 0]) == approx(contours["minimum"], abs=1e-4)
    for ring in (1, 5, 9):
        for position in filter(is_on_map, contours["rings"][ring][::7]):
            assert real_loss(position) == approx(contours["levels"][ring], rel=0.01)


def test_the_ball_steps_against_the_real_slope(ask, real_loss):
    walk = ask("downhill", start=START, rate=0.1)
    slopes = [(real_loss(START + d) - real_loss(START - d)) / 0.02 for d in 0.01 * np.eye(2)]
    assert walk["path"][1] == approx(START - 0.1 * np.array(slopes), abs=1e-3)
    assert walk["losses"][-1] == approx(real_loss(walk["path"][-1]), abs=1e-4)


def test_the_ball_crawls_settles_bounces_or_flies_off(ask):
    rates = (0.1, 0.2, 1.3, 1.6, 5)  # docs/classroom.md has the two that settle.
    crawl, settle, *_, fly = walks = [ask("downhill", start=START, rate=rate) for rate in rates]
    outcomes = [walk["outcome"] for walk in walks]
    assert outcomes == ["crawls", "settles", "settles", "bounces", "flies"]
    assert crawl["steps"] == FIELDS["map_steps"]
    assert fly["losses"][-1] > fly["losses"][0]

    steps = np.diff(settle["path"], axis=0)
    assert np.all(np.diff(np.hypot(*steps.T)) < 0)  # They shorten by themselves.
    headings = np.degrees(np.arctan2(*steps.T))
    assert abs(headings[-1] - headings[0]) > 45  # It turns along the valley's floor.


def test_a_step_raises_only_the_right_digits_bias(ask, image, untrained, starter):
    before, after = ask("backpropagation"), ask("backpropagation", steps=1)
    gradients = from_scratch.gradients_of_one(untrained, image.ravel(), 5)
    assert before["dlogits"] == approx(before["shares"] - np.eye(10)[5], abs=1e-6)
    assert_pictures(before["dz"], gradients[1])
    for links, expected in zip(before["weight_links"], gradients[::2], strict=True):
        assert [slope for *_, slope in links] == approx([expected[o, i] for i, o, _ in links], 1e-3)

    from_scratch.step_downhill(untrained, gradients, FIELDS["step_rate"])
    assert after["shares"] == approx(from_scratch.forward(untrained, image.ravel())[1], abs=1e-5)
    assert after["biases"] == approx(untrained[3], abs=1e-7)
    assert np.flatnonzero(np.array(after["biases"]) > 0).tolist() == [5]

    for _ in range(9):  # "Mostly it has learned to give that answer to everything."
        gradients = from_scratch.gradients_of_one(untrained, image.ravel(), 5)
        from_scratch.step_downhill(untrained, gradients, FIELDS["step_rate"])
    others = from_scratch.forward(untrained, from_scratch.as_rows(starter.images[:100]))[1]
    assert ask("backpropagation", steps=10)["shares"][5] > 0.8
    assert np.all(others.argmax(axis=1) == 5)
    assert ask("backpropagation") == before  # Nothing was kept.


@pytest.mark.parametrize("seed", range(4))
def test_a_batch_gets_almost_as_low_as_all_images_and_one_image_staggers(seed, ask, real_loss):
    one, batch, whole = ask("paths", start=START, rate=0.2, size=32, seed=seed)["walks"]
    assert [walk["images"] for walk in (one, batch, whole)] == [40, 40 * 32, 40 * 1024]
    assert batch["loss"] == approx(whole["loss"], abs=0.02)
    late = [np.abs(np.diff(walk["path"][-15:], axis=0)).mean() for walk in (one, batch)]
    assert late[0] > 2.5 * late[1]
    assert one["loss"] < real_loss(START) / 2


def test_four_times_the_images_halve_the_miss(ask):
    position, typical = [-1.1, -0.55], {}
    for size in (16, 64):
        replies = [ask("arrows", start=position, size=size, seed=seed) for seed in range(60)]
        first, typical[size] = replies[0], replies[0]["typical_miss"]
        assert len(first["singles"]) == size
        assert first["mean"] == approx(np.mean(first["singles"], axis=0), abs=1e-6)
        misses = [np.subtract(reply["mean"], reply["all"]) for reply in replies]
        assert np.sqrt(2 * np.mean(np.square(misses))) == approx(typical[size], rel=0.25)
    assert typical[64] == approx(typical[16] / 2)
    step = ask("downhill", start=position, rate=1)["path"][1]
    assert first["all"] == approx(np.subtract(step, position), abs=1e-5)


@pytest.mark.parametrize(("size", "updates"), [(1, FIELDS["mnist"]), (32, FIELDS["updates"])])
def test_outer_products_stack_into_one_product(size, updates, ask, image, untrained, starter):
    reply = ask("product", size=size)
    X, labels = from_scratch.as_rows(starter.images[:size]), starter.labels[:size].copy()
    X[0], labels[0] = image.ravel(), 5
    assert_pictures(reply["dW"], from_scratch.gradients_of_batch(untrained, X, labels)[0][::4, ::4])
    assert reply["shapes"] == {"dZ_transposed": [256, size], "X": [size, 784], "dW": [256, 784]}
    added = unpack(reply["terms"]).sum(axis=0)
    assert added == approx(unpack(reply["sum"])[0], abs=0.05 * reply["sum"]["scale"])
    assert reply["agree"]
    assert reply["updates"] == updates == 60_000 // size


def test_a_larger_batch_wants_a_larger_rate_up_to_a_point(ask):
    def final_loss(size, rate):
        return ask("epoch", start=START, size=size, rate=rate)["loss"]

    small = final_loss(4, 0.02)
    assert final_loss(64, 0.02) > 2 * small
    assert final_loss(64, 0.32) == approx(small, abs=0.02)
    assert final_loss(512, 2.56) > 2 * small


@pytest.mark.parametrize("size", [8, 16, 32])
def test_shuffled_images_end_lower_than_sorted_ones(size, ask):
    walks = [ask("epoch", start=START, size=size, rate=0.2, shuffle=s) for s in (True, False)]
    assert walks[0]["images"] == walks[1]["images"] == FIELDS["map_images"]
    assert walks[0]["loss"] < walks[1]["loss"] - 0.03


def test_hes_scale_keeps_the_signal_and_small_weights_lose_it(ask, image):
    he, small = (ask("initialisation")[scheme] for scheme in ("he", "small"))
    assert he["sizes"][0] == approx(np.sqrt(np.mean(image**2)))
    assert all(0.5 < size / he["sizes"][0] < 2 for size in he["sizes"])
    assert small["sizes"][FIELDS["depth"]] < he["sizes"][0] / 10_000
    first = [unpack(each["layers"])[0] for each in (he, small)]  # the same random numbers
    assert np.corrcoef(first[0].ravel(), first[1].ravel())[0, 1] > 0.999


def test_only_the_twin_that_saw_varied_images_reads_moved_ones(ask, image):
    tidy, moved = ask("augmentation", strength=0), ask("augmentation", strength=1)
    assert_pictures(tidy["images"], np.repeat(image[None], 8, axis=0))
    assert (moved["rotate"], moved["shift"]) == (FIELDS["rotate"], FIELDS["shift"])
    plain, varied = (twin["accuracy"] for twin in tidy["twins"])
    assert plain == approx(varied, abs=0.04)
    plain, varied = (twin["accuracy"] for twin in moved["twins"])
    assert varied > plain + 0.2


def test_few_images_are_learned_by_heart_and_more_close_the_gap(client):
    runs = client.get("/learn/overfitting").json["runs"]
    steps = {run["training"][-1][0] for run in runs}
    seen, held_back = ([run[name][-1][1] for run in runs] for name in ("training", "validation"))
    assert (runs[0]["images"], seen[0], len(steps)) == (FIELDS["fewest_images"], 1, 1)
    assert held_back[0] == approx(0.5, abs=0.1)
    assert np.all(np.diff(np.subtract(seen, held_back)) < 0)


def test_the_kernel_slides_as_the_plain_loops_do_and_finds_edges(ask, image):
    kernel = np.arange(-4.0, 5).reshape(3, 3)
    reply = ask("convolution", kernel=kernel.ravel().tolist())
    expected = convolution.forward(image[None, None], kernel[None, None], [0])[0, 0]
    assert reply["sums"] == approx(expected, abs=1e-4)
    assert_pictures(reply["pooled"], expected.clip(0).reshape(13, 2, 13, 2).max(axis=(1, 3)))

    bar = np.zeros((28, 28), int)
    bar[:, 10:16] = 255
    across = ask("convolution", pixels=bar.ravel().tolist(), kernel=[-1, 0, 1] * 3)["sums"][5]
    assert np.sign(np.round(across[7:17], 4)).tolist() == [0, 1, 1, 0, 0, 0, 0, -1, -1, 0]


def test_the_learned_kernels_make_the_maps_beside_them(ask, image):
    reply = ask("kernels")
    kernel, found = unpack(reply["kernels"][0]), unpack(reply["maps"][0])
    expected = convolution.forward(image[None, None], kernel[None], [0])[0]
    assert found == approx(expected, abs=0.04 * reply["maps"][0]["scale"])
    assert kernel.shape[-1] > FIELDS["kernel_side"]
    recipe = nn.RECIPES["cnn"]
    assert recipe.optimiser == "adamw"
    assert "BatchNorm" in [type(layer).__name__ for layer in recipe.layers]


@pytest.mark.parametrize(
    ("figure", "settings", "named"),
    [
        ("layers", {"pixels": [0] * 783}, "pixels"),
        ("loss", {"label": 10}, "label"),
        ("loss", {"probability": 1}, "probability"),
        ("neuron", {"choice": 12}, "choice"),
        ("backpropagation", {"steps": 21}, "steps"),
        ("product", {"size": 65}, "size"),
        ("paths", {"start": [0, 0], "size": 1025}, "size"),
        ("epoch", {"start": [0, 0], "size": 1}, "size"),
        ("downhill", {"start": [1e9, 0]}, "start"),
        ("convolution", {"kernel": [1] * 25}, "kernel"),
    ],
)
def test_what_is_out_of_bounds_is_refused_by_name(figure, settings, named, client, digit):
    response = client.post(f"/learn/{figure}", json=digit | settings)
    assert response.status_code == 400
    assert named in response.json["error"]


@pytest.mark.parametrize("grey", [0, 255])
def test_a_blank_or_a_solid_image_breaks_no_figure(grey, ask):
    settings = {"pixels": [grey] * 784, "start": [20, -20], "rate": 20, "size": 4}
    figures = "neuron layers loss downhill backpropagation paths arrows product epoch kernels"
    for figure in figures.split():
        assert "None" not in str(ask(figure, **settings))  # as NaN and infinity would arrive
