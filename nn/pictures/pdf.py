"""Turning a page of a PDF into an image.

PDFium is not thread-safe, and a PDF of a few kilobytes can keep it busy for hours. So each page is
rendered by a process of its own, render_pdf.py, which is ended if it takes too long. A WorkerPool
takes four times as long to start, and cannot start at all inside a user's multiprocessing.Pool.
"""

import json
import subprocess
import sys
from pathlib import Path

from PIL import Image

from nn.pictures.memory import MAX_MEMORY, reserve_memory
from nn.text.errors import DigitlabError, TooLarge
from nn.text.messages import say

MAX_SECONDS = 10  # for one page
MAX_IMAGE_MEGAPIXELS = 65
RENDERER = Path(__file__).with_name("render_pdf.py")


def is_pdf(data: bytes) -> bool:
    """Return whether a file is a PDF. Some programs put a blank line or a byte order mark first."""
    return data[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-")


def render_page(data: bytes, index: int) -> tuple[Image.Image, int]:
    """Return one page of a PDF as an image, and the number of pages in the file."""
    arguments = map(str, (index, MAX_MEMORY, MAX_IMAGE_MEGAPIXELS))
    command = [sys.executable, "-P", str(RENDERER), *arguments]
    try:
        with reserve_memory(MAX_MEMORY):
            process = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        message = say(
            "The PDF's page is past the limit of {seconds} seconds to draw. Save it as an image.",
            seconds=MAX_SECONDS,
        )
        raise TooLarge(message) from None
    header, _, pixels = process.stdout.partition(b"\n")
    match json.loads(header) if process.returncode == 0 else None:
        case {"pages": count, "size": size, "mode": mode}:
            return Image.frombytes(mode, size, pixels), count
        case {"problem": "password"}:
            raise DigitlabError(say("The PDF needs a password. Save a copy without one."))
        case {"problem": "large image"}:
            raise TooLarge(
                say(
                    "The PDF holds an image of over {megapixels} megapixels. Scan it at 300 dpi.",
                    megapixels=MAX_IMAGE_MEGAPIXELS,
                )
            )
    raise DigitlabError(say("The PDF is damaged, or too complex to draw. Save or scan it again."))
