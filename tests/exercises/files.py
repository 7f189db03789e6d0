"""Students' files for the tests: the solution, with some of its functions rewritten."""

import textwrap

from nn.exercises.texts import SOLUTION, function_sources

SOLVED = function_sources(SOLUTION)


def function_with(name, body):
    return SOLVED[name].partition("\n")[0] + "\n" + textwrap.indent(body, "    ")


def file_with(**bodies):
    """Return the source of a whole file, in which the named functions have these bodies."""
    functions = SOLVED | {name: function_with(name, body) for name, body in bodies.items()}
    return "import numpy as np\n\n\n" + "\n\n\n".join(functions.values()) + "\n"
