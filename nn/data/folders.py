"""Image files, in one folder for each class."""

import os
import re
import unicodedata

import numpy as np

from nn.data.classes import are_digits
from nn.data.examples import Examples, Images, with_progress
from nn.data.files import File, blaming, passed_over
from nn.data.parts import PART_NAME, part_named
from nn.engine.arrays import Size
from nn.reading.single import as_input
from nn.text.errors import DigitlabError

Route = tuple[str, ...]  # The folders that lead to a file.

WRITER = re.compile(r"writer[^-]+(?=-)|")  # as in writer07-12.png


def read_images(routes: dict[File, Route]) -> Examples:
    by_route = class_folders(set(routes.values()))
    files = [file for file, route in routes.items() if route in by_route]
    if not files:
        raise DigitlabError(
            f"Images such as {next(iter(routes)).path} have no class. Put them in one sub-folder "
            "for each class."
        )

    def images(size: Size) -> Images:
        pixels = np.empty((len(files), *size), np.uint8)
        for index, file in enumerate(with_progress(files)):
            with blaming(file.path):
                pixels[index] = as_input(file.read(), size)
        return Images(pixels)

    loose = [file for file, route in routes.items() if route not in by_route]
    return Examples(
        [tidied(by_route[routes[file]]) for file in files],
        images,
        writers=[WRITER.findall(file.path.name)[0] for file in files],
        passed_over=passed_over(loose, "outside the class folders"),
    )


def parts_and_routes(files: list[File]) -> tuple[dict[File, str | None], dict[File, Route]]:
    """The part of each image, and its folders less those that name the part.

    An image's own name has no say. Nor, as a rule, has its own folder: a class may be "train".
    """
    folders = {file: file.path.parent.parts for file in files}
    distinct = [route for route in set(folders.values()) if route]
    has_parts = any(part_named("/".join(route[:-1])) for route in distinct)
    ends_in_parts = all(PART_NAME.fullmatch(route[-1].lower()) for route in distinct)

    def without_part(route: Route) -> tuple[str | None, Route]:
        above = part_named("/".join(route[:-1]))
        last = part_named("/".join(route[-1:]))
        if last and (ends_in_parts or (has_parts and not above)):  # circle/test/, or a flat test/
            return last, tuple(name for name in route if not part_named(name))
        return above, (*(name for name in route[:-1] if not part_named(name)), *route[-1:])

    found = {route: without_part(route) for route in set(folders.values())}
    return {f: found[folders[f]][0] for f in files}, {f: found[folders[f]][1] for f in files}


def class_folders(routes: set[Route]) -> dict[Route, str]:
    """Which folder on each route names the class. A route that is too short has none."""
    routes = routes - {()}
    if not routes:
        return {}
    # Skip the folders that wrap everything, as a zip's does.
    top = min(len(os.path.commonprefix(list(routes))), max(map(len, routes)) - 1)
    routes = {route for route in routes if len(route) > top}
    innermost = {route[-1] for route in routes}
    if are_digits(innermost):  # writer/7/
        return {route: route[-1] for route in routes}
    nested = sorted(route for route in routes if route[: top + 1] not in routes)
    if nested and len(innermost) > 1:  # circle/monday/ or alice/circle/, but not circle/images/
        outer, inner = nested[0][top], nested[0][-1]
        raise DigitlabError(
            f"In {'/'.join(nested[0])}, either {outer!r} or {inner!r} could be the class. Put the "
            "images straight in their class folders, or give each folder of classes its own --data."
        )
    return {route: route[top] for route in routes}


def tidied(name: str) -> str:
    """macOS spells an accent as a letter and a mark, and other systems as one character."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode()).strip()
