"""Make the browser's Python start faster next time. This module runs there, never on the server.

Pyodide's standard library is a zip of source files, and compiling them is most of its start.
"""

import marshal
import sys
import zipfile
from importlib.util import MAGIC_NUMBER
from io import BytesIO
from pathlib import Path

# The header of a .pyc file that Python uses without comparing it with its source: see PEP 552.
UNCHECKED_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


def compiled_library() -> bytes:
    """Return the standard library's zip, with a .pyc for each module that has been imported."""
    path = Path(zipfile.__file__).parents[1]
    content = BytesIO(path.read_bytes())
    imported = {getattr(module, "__file__", None) for module in sys.modules.values()}
    with zipfile.ZipFile(content, "a") as library:
        for name in library.namelist():
            if (file := f"{path}/{name}") in imported:
                code = compile(library.read(name), file, "exec")
                library.writestr(f"{name}c", UNCHECKED_HEADER + marshal.dumps(code))
    return content.getvalue()
