"""Read the lesson's text: a Markdown file for each chapter, in a folder for each language.

A number in the text is a field such as {pixels}, which `text_fields` fills in from the engine.
A fenced block is one of these:

    figure NAME         a live figure; the block holds its caption
    guess               a question, then its options, each after "- ", or "+ " for the right one
    answer              what the figure shows about the last guess
    formula             lines to be set apart
    code FILE NAME...   functions of examples/FILE.py; the block holds the words that lead to them
    lab                 a link into the lab, which is left out when the lab is off
"""

from itertools import groupby
from math import log
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from nn import languages
from nn.exercises.texts import function_sources
from nn.lesson import backward, experiments, forward, loss_surface
from nn.model.digits import DIGITS, SIDE
from nn.model.recipes import CLASSIC
from nn.store.files import ASSETS

FOLDER = Path(__file__).parent
MARKDOWN = MarkdownIt(options_update={"typographer": True}).enable("smartquotes")


class Chapter(NamedTuple):
    """A chapter: the name in its address, its title, and the blocks that the template lays out."""

    name: str
    title: str
    blocks: list[dict[str, Any]]


def text_fields() -> dict[str, float]:
    """Return the numbers that the text quotes, so that it always agrees with the figures."""
    classic = CLASSIC.build()
    hidden_layer, _, output_layer = classic.params
    return {
        "side": SIDE,
        "pixels": SIDE**2,
        "hidden": len(hidden_layer["weights"]),
        "first_weights": hidden_layer["weights"].size,
        "last_weights": output_layer["weights"].size,
        "parameters": classic.vector.size,
        "chance": 1 / DIGITS,
        "chance_loss": log(DIGITS),
        "hundredth_loss": log(100),
        "mnist": backward.MNIST_IMAGES,
        "batch": CLASSIC.batch_size,
        "updates": backward.updates_per_epoch(CLASSIC.batch_size),
        "rotate": CLASSIC.augmentation.rotate,
        "shift": CLASSIC.augmentation.shift,
        "map_images": loss_surface.MAP_IMAGES,
        "map_steps": loss_surface.STEPS,
        "step_rate": backward.LEARNING_RATE,
        "depth": experiments.DEEP_LAYERS,
        "fewest_images": experiments.OVERFITTING_SIZES[0],
        "kernel_side": forward.KERNEL_SIZE,
        "kernel_weights": forward.KERNEL_SIZE**2,
    }


def chapters(language_code: str) -> list[Chapter]:
    """Return the chapters in a language, or in English if they have not been translated."""
    code = language_code if (FOLDER / language_code).is_dir() else languages.ENGLISH
    language, fields = languages.get_language(code), text_fields()
    return [
        parse_chapter(
            path.stem.partition("-")[2], language.format(path.read_text("utf-8"), **fields)
        )
        for path in sorted((FOLDER / code).glob("*.md"))
    ]


def parse_chapter(name: str, text: str) -> Chapter:
    """Split a chapter's Markdown into its title, its runs of prose and its fenced blocks."""
    heading, _, body = text.partition("\n")
    blocks: list[dict[str, Any]] = []
    for is_fenced, tokens in groupby(MARKDOWN.parse(body), lambda token: token.type == "fence"):
        if is_fenced:
            blocks += map(parse_block, tokens)
        else:
            html = MARKDOWN.renderer.render(list(tokens), MARKDOWN.options, {})
            blocks.append({"kind": "prose", "html": html})
    return Chapter(name, heading.removeprefix("# "), blocks)


def parse_block(token: Token) -> dict[str, Any]:
    """Turn a fenced block into the values that the template needs for its kind."""
    lines = token.content.splitlines()
    match token.info.split():
        case ["figure", name]:
            return {"kind": "figure", "name": name, "html": MARKDOWN.renderInline(token.content)}
        case ["guess"]:
            options = [line for line in lines if line.startswith(("- ", "+ "))]
            return {
                "kind": "guess",
                "html": MARKDOWN.renderInline(" ".join(lines[: -len(options)])),
                "options": [(MARKDOWN.renderInline(line[2:]), line[0] == "+") for line in options],
            }
        case ["formula"]:
            return {"kind": "formula", "lines": [MARKDOWN.renderInline(line) for line in lines]}
        case ["code", file, *functions]:
            sources = function_sources(ASSETS / "examples" / f"{file}.py")
            source = "\n\n".join(sources[name] for name in functions)
            return {
                "kind": "code",
                "file": file,
                "functions": functions,
                "html": MARKDOWN.render(token.content),
                "source": highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)),
            }
        case ["answer" | "lab" as kind]:
            return {"kind": kind, "html": MARKDOWN.render(token.content)}
    raise ValueError(f"The lesson has no block of the kind {token.info!r}.")
