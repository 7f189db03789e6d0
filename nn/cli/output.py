"""Print to the terminal. Names come from other people's files, so they must stay plain text."""

import re

import click

# Control characters start escape sequences, the marks from U+202A on reorder the text around them,
# and surrogates stand for bytes of a file name that are not text.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape(text: str, keep: str = "") -> str:
    """Return the text with control characters, other than `keep`, spelled out as in \\x1b."""
    return UNSAFE.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def echo(text: str, err: bool = False, keep: str = "\n") -> None:
    """Print the text with its control characters spelled out. Every command prints through this."""
    click.echo(escape(text, keep), err=err)
