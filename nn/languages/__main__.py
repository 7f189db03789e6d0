"""`python -m nn.languages [CODE]` brings the catalogues up to date, or starts a new one."""

import io
from collections.abc import Iterator

import click
from babel import Locale
from babel.messages import Catalog, extract, pofile

from nn.languages import CODES, ENGLISH, FOLDER

CLONE = FOLDER.parents[1]
MARKERS = {"say": None, "plural": (1, 2)}
EXTRACTORS = {
    "nn/**/*.py": "python",
    "templates/**/*.html": "jinja2.ext:babel_extract",
    "static/**/*.js": "javascript",
}
OPTIONS = {"parse_template_string": True, "jsx": False, "silent": "false"}


def marked_texts() -> Iterator[tuple[str, str | tuple[str, ...]]]:
    """Yield each English text that is marked for translation, with the name of its file."""
    for pattern, method in EXTRACTORS.items():
        for path in sorted(CLONE.glob(pattern)):
            for _, text, *_ in extract.extract_from_file(method, path, MARKERS, options=OPTIONS):
                yield path.relative_to(CLONE).as_posix(), text


def in_use() -> Catalog:
    """Return a catalogue of all the marked texts, without translations."""
    catalogue = Catalog()
    for file, text in marked_texts():
        catalogue.add(text, locations=[(file, 0)]).flags.discard("python-format")
    return catalogue


@click.command()
@click.argument("new_codes", nargs=-1)
def update(new_codes: tuple[str, ...]) -> None:
    """Add the new texts to each catalogue, and drop those that are no longer used."""
    english = in_use()
    for code in sorted({*CODES, *new_codes} - {ENGLISH}):
        path = FOLDER / f"{code}.po"
        catalogue = Catalog(Locale.parse(code, sep="-"), project="digitlab", fuzzy=False)
        if path.exists():
            with path.open("rb") as file:
                catalogue = pofile.read_po(file)
        catalogue.update(english, no_fuzzy_matching=True, update_creation_date=False)
        text = io.BytesIO()
        pofile.write_po(text, catalogue, width=100, ignore_obsolete=True, include_lineno=False)
        path.write_bytes(text.getvalue())
        missing = sum(not (entry.string and all(entry.string)) for entry in catalogue)
        click.echo(f"{path}: {missing} of {len(catalogue)} texts are still to be translated.")


if __name__ == "__main__":
    update()
