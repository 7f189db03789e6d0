"""`digitlab exercises` and `digitlab check`: the Code exercises in an editor of one's own."""

import json
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nn import languages
from nn.cli.output import echo
from nn.exercises.program import EXERCISES, MAX_SECONDS
from nn.text.messages import say

if TYPE_CHECKING:
    from nn.exercises.checker import Result

MARKS = {"passed": "✓", "failed": "✗", "unwritten": "·"}
WATCH_SECONDS = 0.3

language_option = click.option(
    "--lang",
    type=click.Choice(languages.CODES),
    default=languages.ENGLISH,
    help="The language of the texts.",
)


@click.command()
@click.argument("file", metavar="FILE.py", type=click.Path(dir_okay=False, path_type=Path))
@language_option
def exercises(file: Path, lang: str) -> None:
    """Write thirteen exercises that build a network to a new file."""
    from nn.exercises.texts import stub_file
    from nn.store.files import atomic_write

    try:
        with atomic_write(file, replace=False) as opened:
            opened.write(stub_file(lang).encode())
    except FileExistsError:
        raise click.ClickException(f"{file} exists already. Choose a new name.") from None
    done = say(
        "Wrote {file}. Fill in its functions, and check them with digitlab check.", file=file
    )
    echo(languages.get_language(lang).translate(done))


@click.command(short_help="Check your answers to the exercises.")
@click.argument("path", metavar="FILE_OR_FOLDER", type=click.Path(exists=True, path_type=Path))
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option("--hints", is_flag=True, help="Add hints for the first exercise that is not right.")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 3600, min_open=True),
    default=MAX_SECONDS,
    metavar="N",
    help="How long one call of a function may take.",
)
@language_option
def check(path: Path, watch: bool, as_json: bool, hints: bool, seconds: float, lang: str) -> None:
    """Check a file of exercises, or every .py file in a folder and its direct subfolders.

    This RUNS each file as you, with access to your files and the network. Check only code that you
    trust, or use a virtual machine. The exit status is 0 only if every exercise passes.
    """
    from loky import cpu_count

    from nn.exercises.files import check_file

    while True:
        versions = file_versions(path)
        if not versions:
            raise click.ClickException(f"There is no .py file in {path}.")
        with ThreadPoolExecutor(cpu_count()) as threads:
            checked = list(threads.map(lambda file: check_file(file, seconds), versions))
        names = [file.relative_to(path).as_posix() for file in versions]
        table = {name: results for name, (results, _) in zip(names, checked, strict=True)}
        if watch and not as_json:
            click.clear()
        if as_json:
            replies = {name: as_reply(results, lang) for name, results in table.items()}
            click.echo(json.dumps(replies if path.is_dir() else replies["."]))
        elif path.is_dir():
            print_table(table, lang)
        else:
            print_report(*checked[0], lang, hints)
        if not watch:
            break
        # An editor may remove a file for a moment as it saves.
        while file_versions(path) in (versions, {}):
            time.sleep(WATCH_SECONDS)
    if not all(result.passed for results in table.values() for result in results.values()):
        raise SystemExit(1)


def file_versions(path: Path) -> dict[Path, tuple[int, int]]:
    """Return the files to check, each with its time of change and its size."""
    versions = {}
    # Course platforms export a folder for each student. Deeper files could be anything.
    files = [*path.glob("*.[pP][yY]"), *path.glob("*/*.[pP][yY]")] if path.is_dir() else [path]
    for file in sorted(files):
        is_hidden = any(part.startswith((".", "__")) for part in file.relative_to(path).parts)
        with suppress(FileNotFoundError):
            if not is_hidden and not file.is_dir():
                versions[file] = file.stat().st_mtime_ns, file.stat().st_size
    return versions


def describe(result: "Result", lang: str) -> str:
    """Return a result's message and details as plain text."""
    translate = languages.get_language(lang).translate
    details = [f"{translate(heading)}:\n{indent(text, 2)}" for heading, text in result.details]
    return "\n".join([translate(result.message), *details])


def as_reply(results: dict[str, "Result"], lang: str) -> dict[str, dict[str, object]]:
    """Return one file's results as `--json` prints them."""
    return {
        name: {"passed": result.passed, "message": describe(result, lang)}
        | ({"output": result.output} if result.output else {})
        for name, result in results.items()
    }


def print_report(results: dict[str, "Result"], printed: str, lang: str, hints: bool) -> None:
    """Print one file's results, with the feedback on each exercise that needs any."""
    from nn.exercises.texts import SOLUTION, load_exercises

    translate = languages.get_language(lang).translate
    lines, previous = printed.splitlines(), None
    for number, (name, result) in enumerate(results.items(), 1):
        heading = f"{MARKS[result.status]} {number:2}. {name}"
        feedback = describe(result, lang)
        if result.status == "failed":
            is_repeated = feedback == previous  # One error in the file can spoil them all.
            lines += [heading] if is_repeated else [heading, indent(feedback, 6)]
        else:
            lines.append(f"{heading:<26} {feedback}")
        if result.output:
            lines += [indent(translate(say("It printed")) + ":", 6), indent(result.output, 8)]
        previous = feedback
    passed = sum(result.passed for result in results.values())
    lines += ["", translate(say("{count} of {total} are right.", count=passed, total=len(results)))]
    unsolved = [exercise for exercise in load_exercises(lang) if not results[exercise.name].passed]
    if hints and unsolved:
        lines += ["", f"{unsolved[0].name}:", *(f"- {hint}" for hint in unsolved[0].hints)]
        lines.append(translate(say("The solution is in {file}", file=SOLUTION)))
    echo("\n".join(lines), keep="\n\t")


def print_table(table: dict[str, dict[str, "Result"]], lang: str) -> None:
    """Print a row for each file, and a column for each exercise."""
    width, numbers = max(map(len, table)), range(1, len(EXERCISES) + 1)
    echo(" " * width + "".join(f"{number:3}" for number in numbers))
    for name, results in table.items():
        marks = "".join(f"{MARKS[result.status]:>3}" for result in results.values())
        passed = sum(result.passed for result in results.values())
        echo(f"{name:<{width}}{marks}  {passed:2}/{len(results)}", keep="")
    totals = [sum(results[name].passed for results in table.values()) for name in EXERCISES]
    echo(f"{MARKS['passed']:<{width}}" + "".join(f"{total:3}" for total in totals))
    click.echo(
        "\n" + languages.get_language(lang).translate(say("✓ right   ✗ wrong   · not written"))
    )
    click.echo(textwrap.fill(", ".join(map("{}:{}".format, numbers, EXERCISES)), 80))


def indent(text: str, columns: int) -> str:
    """Return the text moved to the right."""
    return textwrap.indent(text.rstrip("\n"), " " * columns)
