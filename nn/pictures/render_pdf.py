"""A program that renders one page of a PDF: `python render_pdf.py INDEX MEMORY MEGAPIXELS < FILE`.

It prints a line of JSON with the number of pages and the picture's size, or with the name of a
problem, and then the picture's RGB bytes. pdf.py says why this is a process of its own. It imports
nothing from digitlab, so that it starts in a tenth of a second.
"""

import json
import sys
from math import sqrt

import pypdfium2 as pdfium

DOTS_PER_INCH, POINTS_PER_INCH = 150, 72
MAX_PIXELS = 5_000_000  # A page that is larger than A3 gets fewer dots to the inch.
MAX_SIDE = 10_000


def render(data: bytes, index: int, max_megapixels: int) -> tuple[dict[str, object], bytes]:
    """Return the description and the pixels of a page."""
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code == pdfium.raw.FPDF_ERR_PASSWORD
        return {"problem": "password" if is_locked else "damaged"}, b""
    document.init_forms()  # Without this, what was typed into a form's fields is not drawn.
    page = document[index]

    # PDFium would leave out an image that it has no memory for, and the page would seem blank.
    sizes = (image.get_px_size() for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if any(width * height > max_megapixels * 10**6 for width, height in sizes):
        return {"problem": "large image"}, b""

    width, height = page.get_size()
    limit = min(sqrt(MAX_PIXELS / (width * height)), MAX_SIDE / max(width, height))
    bitmap = page.render(min(DOTS_PER_INCH / POINTS_PER_INCH, limit), rev_byteorder=True)
    size = bitmap.width, bitmap.height
    return {"pages": len(document), "size": size, "mode": bitmap.mode}, bytes(bitmap.buffer)


if __name__ == "__main__":
    index, max_memory, max_megapixels = map(int, sys.argv[1:])
    if sys.platform == "linux":  # Other systems have no such limit, or do not enforce it.
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (max_memory, max_memory))
    description, pixels = render(sys.stdin.buffer.read(), index, max_megapixels)
    sys.stdout.buffer.write(json.dumps(description).encode() + b"\n" + pixels)
