"""Load labelled images from MNIST, folders, zips, CSV, npz, IDX, stroke and font files.

Start reading at `load` in sources.py. It lists a source's files (files.py), picks the training or
the test part (parts.py), and hands those files to the reader of their format.
"""

from nn.data.dataset import Dataset
from nn.data.files import Limits
from nn.data.sources import load

__all__ = ["Dataset", "Limits", "load"]
