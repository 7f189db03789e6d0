"""A network's training, epoch by epoch. This is the one display that needs matplotlib."""

import io
from importlib.util import find_spec
from xml.etree.ElementTree import Element

from PIL import Image

from nn.data.dataset import format_count
from nn.display.tags import BLUE, GREY, ORANGE, PIXEL_RATIO, picture, tag
from nn.model.network import Network

History = list[dict[str, float]]

CURVES = {  # by its key in the history: the chart that it goes on, its name and its colour
    "loss": ("loss", "training", BLUE),
    "validation_loss": ("loss", "validation", ORANGE),
    "validation_accuracy": ("accuracy", "validation", ORANGE),
}
MAX_DOTS = 30


def show_history(network: Network) -> list[Element]:
    """Show the last epoch's figures, and the curves if matplotlib is installed."""
    history = network.history
    last = {key: values[-1] for key in CURVES if (values := curve(history, key)[1])}
    if not last:
        return [tag("p", "It has no finished epoch on record.")]
    data = f" on {network.about['data']}" if "data" in network.about else ""
    ended = ", ".join(
        f"{name} {chart} {last[key]:{'.2%' if chart == 'accuracy' else '.4g'}}"
        for key, (chart, name, _) in CURVES.items()
        if key in last
    )
    summary = tag("p", f"After {format_count(len(history), 'epoch')}{data}: {ended}.")
    if not find_spec("matplotlib"):
        return [summary, tag("p", "To see its curves: ", tag("code", "pip install matplotlib"))]
    return [
        summary,
        picture(plot_curves(history, list(last)), "The curves of its training, by epoch"),
    ]


def curve(history: History, key: str) -> tuple[list[int], list[float]]:
    """Return the epochs that recorded a figure, and its values. Not every epoch has validation."""
    epochs = [epoch for epoch, record in enumerate(history, 1) if record.get(key) is not None]
    return epochs, [history[epoch - 1][key] for epoch in epochs]


def plot_curves(history: History, keys: list[str]) -> Image.Image:
    """Plot the curves in grey on a transparent ground, which suits a light or a dark theme."""
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    plain = {"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}
    titles, file = list(dict.fromkeys(CURVES[key][0] for key in keys)), io.BytesIO()
    with style.context(["default", dict.fromkeys(inked, GREY), plain]):
        figure = Figure((3.6 * len(titles), 2.5), layout="constrained")
        charts = dict(zip(titles, figure.subplots(1, len(titles), squeeze=False)[0], strict=True))
        for key in keys:
            title, name, colour = CURVES[key]
            marker = "o" if len(history) <= MAX_DOTS else ""
            charts[title].plot(*curve(history, key), color=colour, marker=marker, ms=4, label=name)
        for title, chart in charts.items():
            chart.set(xlabel="epoch", ylabel=title, xlim=(0.5, len(history) + 0.5))
            chart.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
            chart.legend()
        if "accuracy" in charts:
            charts["accuracy"].yaxis.set_major_formatter(PercentFormatter(1))
            charts["accuracy"].set_ylim(top=min(charts["accuracy"].get_ylim()[1], 1.002))
        figure.savefig(file, format="png", dpi=96 * PIXEL_RATIO, transparent=True)
    return Image.open(file)
