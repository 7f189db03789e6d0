"""Load labelled images from MNIST, folders, zips, CSV, npz, IDX, stroke and font files.

Start reading at `load` in sources.py. It lists a source's files (files.py), picks the training or
the test part (parts.py), and hands those files to the reader of their format.

`nn.reading` needs scipy, which takes longer to import than MNIST does to load. So it is imported
only once an image has to be prepared.
"""

from nn.data.dataset import Dataset
from nn.data.files import Limits
from nn.data.sources import load

__all__ = ["Dataset", "Limits", "load"]
