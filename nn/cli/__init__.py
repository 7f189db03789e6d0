"""The command line. Each command imports what it needs when it runs, so that all start quickly."""

import io
import sys
import warnings
from typing import Any

import click

from nn import __version__
from nn.cli.evaluate import evaluate
from nn.cli.exercises import check, exercises
from nn.cli.export import export
from nn.cli.output import escape
from nn.cli.predict import predict
from nn.cli.serve import serve
from nn.cli.train import train, train_lines
from nn.text.errors import DigitlabError


class Commands(click.Group):
    """The group of digitlab's commands."""

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and show a failure that the user can fix as a message, not a traceback."""
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this, as `digitlab predict | head` needs.
        except click.ClickException as error:
            error.message = escape(error.message, keep="\n")  # type: ignore[misc]
            raise
        except (DigitlabError, OSError) as error:
            raise click.ClickException(escape(str(error), keep="\n")) from error
        except MemoryError as error:
            raise click.ClickException("There is not enough free memory.") from error


@click.group(
    cls=Commands,
    commands=[serve, predict, train, train_lines, evaluate, export, exercises, check],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__)
def main() -> None:
    """Read handwritten digits with a neural network written in numpy."""
    warnings.filterwarnings("ignore", module="PIL")  # Damaged metadata need not alarm the user.
    # Windows would write to a file or a pipe in its old code page, which lacks most characters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
