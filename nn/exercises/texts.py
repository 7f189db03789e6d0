"""Read the exercises' texts, and make their stubs.

Each language has one Markdown file. An exercise begins with `# FUNCTION | CHAPTER | TITLE`. Its
first paragraph is also the stub's docstring, and its fenced blocks are a `formula` and two `hint`s.
"""

import ast
import re
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nn import languages
from nn.store.files import ASSETS
from nn.text.messages import say

FOLDER = Path(__file__).parent
SOLUTION = ASSETS / "examples" / "from_scratch.py"
IMPORTS = "import numpy as np\n\n\n"
FENCED = re.compile(r"^```(\w+)\n(.*?)\n```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Exercise:
    """One function for the student to write. The paragraphs and hints are Markdown."""

    name: str
    chapter: str
    title: str
    paragraphs: list[str]
    formula: list[str]
    hints: list[str]
    stub: str
    solution: str


def function_sources(path: Path) -> dict[str, str]:
    """Return the text of each function in a Python file, by name."""
    source = path.read_text(encoding="utf-8")
    return {
        node.name: ast.get_source_segment(source, node) or ""
        for node in ast.parse(source).body
        if isinstance(node, ast.FunctionDef)
    }


@cache
def load_exercises(code: str) -> list[Exercise]:
    """Return the exercises in a language, or in English if they are not translated into it."""
    path = FOLDER / f"{code}.md"
    text = (path if path.exists() else FOLDER / "en.md").read_text(encoding="utf-8")
    solutions = function_sources(SOLUTION)
    prompt = languages.get_language(code).translate(say("Write your code here."))
    exercises = []
    for section in re.split(r"^# ", text, flags=re.MULTILINE)[1:]:
        heading, _, body = section.partition("\n")
        name, chapter, title = heading.split(" | ")
        paragraphs = FENCED.sub("", body).strip().split("\n\n")
        (_, formula), *hints = FENCED.findall(body)
        signature = solutions[name].partition("\n")[0]
        # The docstring is wrapped to fit the page's editor.
        docstring = textwrap.fill(f'"""{paragraphs[0].replace("`", "")}"""', 58)
        stub = signature + textwrap.indent(f"\n{docstring}\n# {prompt}\n", "    ")
        exercises.append(
            Exercise(
                name=name,
                chapter=chapter,
                title=title,
                paragraphs=paragraphs,
                formula=formula.splitlines(),
                hints=[hint for _, hint in hints],
                stub=stub,
                solution=solutions[name],
            )
        )
    return exercises


def stub_file(code: str) -> str:
    """Return a Python file with an empty function for each exercise, under the exercise's text."""
    introduction = say(
        "Write a neural network that reads digits, one function at a time.\n\n"
        "To check your work, run `digitlab check` on this file. Add --watch to have it checked "
        "whenever you save, or --hints for help with the first exercise that is not right yet."
    )
    sections = []
    for number, exercise in enumerate(load_exercises(code), 1):
        paragraphs = [f"{number}. {exercise.title}", *exercise.paragraphs[1:]]
        formula = textwrap.indent("\n".join(exercise.formula), "    ")
        text = "\n\n".join([*map(wrap, paragraphs), formula])
        comment = "".join(f"# {line}".rstrip() + "\n" for line in text.splitlines())
        sections.append(comment + exercise.stub)
    paragraphs = languages.get_language(code).translate(introduction).split("\n\n")
    docstring = "\n\n".join(map(wrap, paragraphs))
    return f'"""{docstring}\n"""\n\n{IMPORTS}' + "\n\n".join(sections)


def wrap(paragraph: str) -> str:
    """Return a paragraph in lines that fit a comment."""
    return textwrap.fill(paragraph, 86, break_on_hyphens=False)
