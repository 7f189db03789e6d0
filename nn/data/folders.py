"""Read image files that are sorted into one folder for each class."""

import os
import re
from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np

from nn.data.classes import are_digits, clean_names
from nn.data.examples import Examples, Images, with_progress
from nn.data.files import File, describe_skipped, prefix_errors
from nn.data.parts import PART_NAME, part_in_name
from nn.engine.arrays import Array, Size
from nn.pictures.formats import open_image
from nn.speed.threads import default_threads
from nn.store.registry import fold_name, to_valid_name
from nn.text.errors import DigitlabError

Folders = tuple[str, ...]  # the folders that lead to a file, from the outermost

WRITER = re.compile(r"writer[^-]+(?=-)")  # as in writer07-12.png
# What Windows, macOS and Linux call a folder that nobody has named, and a copy of a folder.
UNNAMED_FOLDER = re.compile(
    r"(new folder|untitled folder|nueva carpeta|carpeta sin t\S+lo|nova pasta|nuova cartella"
    r"|neuer ordner|nouveau dossier|dossier sans titre)( \(?\d+\)?)?",
    re.IGNORECASE,
)
COPY_SUFFIX = re.compile(r" (- )?\(?(copy|copia|copie|kopie)\)?( \(?\d+\)?)?$", re.IGNORECASE)
ENCODING_ADVICE = "Unpack the zip and give its folder, or make it again with names in UTF-8."

CLASS_LIST = "digitlab-classes.json"  # {folder: name}, as a folder cannot have every name
NUMBERED_FOLDER = re.compile(r"class-\d+", re.IGNORECASE)
EXAMPLE_KEY = "digitlab-example"  # A PNG with this text is an example that the lab has prepared.


def read_image_files(folders: dict[File, Folders], class_lists: Sequence[File]) -> Examples:
    """Return the examples in image files, each of which is given with the folders above it."""
    class_of = find_class_folders(set(folders.values()))
    files = [file for file in folders if folders[file] in class_of]
    if not files:
        raise DigitlabError(
            f"Images such as {next(iter(folders)).path} have no class. Put them in one sub-folder "
            "for each class, named for that class."
        )
    check_no_copies(set(class_of.values()))
    limits = files[0].limits
    limits.check_images(len(files))
    if len(files) > limits.max_decoded:
        chosen = np.random.default_rng(0).permutation(len(files))[: limits.max_decoded]
        files = [files[index] for index in sorted(chosen)]
    name_of = read_class_lists(class_lists)
    names = (name_of.get(folder := class_of[folders[file]], folder) for file in files)

    def load_images(size: Size) -> Images:
        from nn.speed.workers import map_in_workers  # It is slow to import.

        check_total_pixels(files)
        pixels = np.empty((len(files), *size), np.uint8)
        workers = 0 if files[0].is_in_zip else default_threads() - 1  # Workers cannot share a zip.
        prepared = map_in_workers(prepare_files, with_progress(files), size, workers=workers)
        for index, (_, image) in enumerate(prepared):
            pixels[index] = image
        return Images(pixels)

    loose = [file for file in folders if folders[file] not in class_of]
    return Examples(
        clean_names(names, lambda index: str(files[index].path), ENCODING_ADVICE, name_of.values()),
        load_images,
        writers=[writer_of(file) for file in files],
        passed_over=describe_skipped(loose, "outside the class folders"),
        has_class_list=bool(name_of),
    )


def prepare_files(files: list[File], size: Size) -> list[Array]:
    """Return image files as a network's inputs, and name any file that cannot be used."""
    images = []
    for file in files:
        with prefix_errors(file.path):
            images.append(prepare_file(file.read(), size))
    return images


def prepare_file(content: bytes, size: Size) -> Array:
    """Return an image file as a network's input. Preparing an example again would blur it."""
    from nn.reading.single import as_input

    image = open_image(content)
    if EXAMPLE_KEY in image.info and image.size == size[::-1]:
        return np.asarray(image.convert("L"))
    return as_input(content, size)


def folder_names(classes: Sequence[str]) -> dict[str, str]:
    """Return a folder for each class: its name, unless some system or `load` would mistake it."""
    counts = Counter(map(fold_name, classes))

    def is_plain(name: str) -> bool:
        patterns = UNNAMED_FOLDER.fullmatch, NUMBERED_FOLDER.fullmatch, COPY_SUFFIX.search
        is_misread = any(check(name) for check in (*patterns, part_in_name))
        is_valid = to_valid_name(name) == name and name[0].isalnum()
        return is_valid and counts[fold_name(name)] == 1 and not is_misread

    return {name: name if is_plain(name) else f"class-{n}" for n, name in enumerate(classes, 1)}


def read_class_lists(files: Sequence[File]) -> dict[str, str]:
    """Return the name of each folder's class that a CLASS_LIST gives."""
    names: dict[str, str] = {}
    for file in files:
        with prefix_errors(file.path):
            content = file.read().decode("utf-8-sig")
            for folder, name in msgspec.json.decode(content, type=dict[str, str]).items():
                if names.setdefault(folder, name) != name:
                    raise DigitlabError(
                        f"Here {folder} is {name!r}, and in another list it is {names[folder]!r}. "
                        "Give each set its own --data."
                    )
    return names


def writer_of(file: File) -> str:
    """Return the writer that an image's name begins with, or "" if it names none."""
    return match[0] if (match := WRITER.match(file.path.name)) else ""


def check_total_pixels(files: list[File]) -> None:
    """Add up the sizes in the images' headers, since a file of 1 kB can hold 30 megapixels."""
    total = 0
    for file in files if files[0].limits.is_set else ():
        with prefix_errors(file.path):
            image = open_image(file.read())
        # A JPEG is quick to decode, and a large one is decoded straight to a smaller size.
        total += image.width * image.height // (4 if image.format in ("JPEG", "MPO") else 1)
        file.limits.check_pixels(total)


def check_no_copies(names: set[str]) -> None:
    """Refuse a folder such as "3 - Copy" beside "3", which would pass for a class of its own."""
    for name in sorted(names):
        if (original := COPY_SUFFIX.sub("", name)) != name and original in names:
            raise DigitlabError(
                f"The folder {name!r} seems to be a copy of {original!r}. Remove it, or rename it "
                "if it is a class."
            )


def find_parts(files: list[File]) -> tuple[dict[File, str | None], dict[File, Folders]]:
    """Return the part of each image, and those of its folders that could name its class.

    The image's own name never decides its part. Its own folder seldom does, because a class may be
    called "train".
    """
    paths = {
        file: tuple(name for name in file.path.parent.parts if not UNNAMED_FOLDER.fullmatch(name))
        for file in files
    }
    distinct = [folders for folders in set(paths.values()) if folders]
    has_parts = any(part_in_name("/".join(folders[:-1])) for folders in distinct)
    all_end_in_parts = all(PART_NAME.fullmatch(folders[-1].lower()) for folders in distinct)

    def separate(folders: Folders) -> tuple[str | None, Folders]:
        above, last = part_in_name("/".join(folders[:-1])), part_in_name("/".join(folders[-1:]))
        if last and (all_end_in_parts or (has_parts and not above)):  # circle/test/, or just test/
            return last, tuple(name for name in folders if not part_in_name(name))
        return above, (*(name for name in folders[:-1] if not part_in_name(name)), *folders[-1:])

    found = {folders: separate(folders) for folders in set(paths.values())}
    return {f: found[paths[f]][0] for f in files}, {f: found[paths[f]][1] for f in files}


def find_class_folders(paths: set[Folders]) -> dict[Folders, str]:
    """Return the folder on each path that names the class. A path too short for one is left out."""
    paths = paths - {()}
    if not paths:
        return {}
    # Skip the folders that wrap everything, as the top folder of a zip does.
    top = min(len(os.path.commonprefix(list(paths))), max(map(len, paths)) - 1)
    paths = {path for path in paths if len(path) > top}
    innermost = {path[-1] for path in paths}
    if are_digits(innermost):  # ann/7/
        return {path: path[-1] for path in paths}
    nested = sorted(path for path in paths if path[: top + 1] not in paths)
    if nested and len(innermost) > 1:  # circle/monday/ or ann/circle/, but not circle/images/
        outer, inner = nested[0][top], nested[0][-1]
        raise DigitlabError(
            f"In {'/'.join(nested[0])}, either {outer!r} or {inner!r} could be the class. Put the "
            "images straight in their class folders, or give each folder of classes its own --data."
        )
    return {path: path[top] for path in paths}
