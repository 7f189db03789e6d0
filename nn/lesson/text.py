"""The lesson's text: a Markdown file for each chapter, in a folder for each language.

A number in the text is a field of `facts`, such as {pixels}. A fenced block is one of these:

    figure NAME         a live figure; the block holds its caption
    guess               a question, then its options, each after "- ", or "+ " for the right one
    answer              what the figure shows about the last guess
    formula             lines to be set apart
    code FILE NAME...   functions of examples/FILE.py; the block holds the words that lead to them
    lab                 a pointer into the lab, left out where there is none
"""

import ast
from functools import cache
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
from nn.lesson import backward, habits, kernels, surface
from nn.model.digits import DIGITS, SIDE
from nn.model.recipes import CLASSIC
from nn.store.files import ASSETS
from nn.store.registry import open_shipped

FOLDER = Path(__file__).parent
MARKDOWN = MarkdownIt(options_update={"typographer": True}).enable("smartquotes")


class Chapter(NamedTuple):
    name: str
    title: str
    blocks: list[dict[str, Any]]


def facts() -> dict[str, float]:
    classic = open_shipped("classic")
    first, _, last = classic.params
    return {
        "side": SIDE,
        "pixels": SIDE**2,
        "hidden": len(first["weights"]),
        "first_weights": first["weights"].size,
        "last_weights": last["weights"].size,
        "parameters": classic.vector.size,
        "blind_share": 1 / DIGITS,
        "blind_loss": log(DIGITS),
        "hundredth_loss": log(100),
        "mnist": backward.MNIST_IMAGES,
        "batch": CLASSIC.batch_size,
        "updates": backward.updates_in_an_epoch(CLASSIC.batch_size),
        "epochs": CLASSIC.epochs,
        "rotate": CLASSIC.augmentation.rotate,
        "shift": CLASSIC.augmentation.shift,
        "map_images": surface.IMAGES,
        "map_steps": surface.STEPS,
        "step_rate": backward.RATE,
        "depth": habits.DEPTH,
        "fewest_images": habits.COUNTS[0],
        "kernel_side": kernels.SIDE,
        "kernel_weights": kernels.SIDE**2,
    }


@cache
def chapters(code: str) -> list[Chapter]:
    """In English, if that language has no folder."""
    code = code if (FOLDER / code).is_dir() else languages.ENGLISH
    return [chapter(path, code) for path in sorted((FOLDER / code).glob("*.md"))]


def chapter(path: Path, code: str) -> Chapter:
    text = languages.named(code).format(path.read_text(encoding="utf-8"), **facts())
    heading, _, body = text.partition("\n")
    blocks: list[dict[str, Any]] = []
    for is_fenced, tokens in groupby(MARKDOWN.parse(body), lambda token: token.type == "fence"):
        if is_fenced:
            blocks += map(fenced, tokens)
        else:
            html = MARKDOWN.renderer.render(list(tokens), MARKDOWN.options, {})
            blocks.append({"kind": "prose", "html": html})
    return Chapter(path.stem.partition("-")[2], heading.removeprefix("# "), blocks)


def fenced(token: Token) -> dict[str, Any]:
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
        case ["code", file, *names]:
            source = highlight(excerpt(file, names), PythonLexer(), HtmlFormatter(nowrap=True))
            html = MARKDOWN.render(token.content)
            return {"kind": "code", "file": file, "html": html, "source": source}
        case ["answer" | "lab" as kind]:
            return {"kind": kind, "html": MARKDOWN.render(token.content)}
    raise ValueError(f"The lesson has no block of the kind {token.info!r}.")


def excerpt(file: str, names: list[str]) -> str:
    source = (ASSETS / "examples" / f"{file}.py").read_text(encoding="utf-8")
    lines = source.splitlines()
    functions = {
        node.name: "\n".join(lines[node.lineno - 1 : node.end_lineno])
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }
    return "\n\n".join(functions[name] for name in names)
