"""The example notebook runs in Jupyter's own kernel, and its words are true of its results."""

import json
import os
import subprocess
import sys

import nbformat
import numpy as np

from tests.server import ROOT

REPORT = "import json; print(json.dumps([*logs.values(), by_rate.tolist()]))"


def executed(notebook, folder):
    """Its outputs. The kernel has none of this machine's Jupyter settings."""
    nbformat.write(notebook, folder / "run.ipynb")
    own = dict.fromkeys(("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"), str(folder))
    env = os.environ | own | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "jupyter", "execute", "--inplace", "run.ipynb"]
    subprocess.run(command, cwd=folder, env=env, check=True)
    cells = nbformat.read(folder / "run.ipynb", 4).cells
    return [output for cell in cells for output in cell.get("outputs", [])]


def test_the_batch_size_notebook(tmp_path):
    notebook = nbformat.read(ROOT / "examples/batch_size.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell(REPORT))
    outputs = executed(notebook, tmp_path)
    kinds = [kind for output in outputs for kind in output.get("data", ())]
    assert (kinds.count("image/png"), kinds.count("text/html")) == (3, 3)

    printed = "".join(output.text for output in outputs if output.get("name") == "stdout")
    *runs, by_rate = json.loads(printed.splitlines()[-1])
    one, some, many = (np.array(run["accuracy"]) for run in runs)
    late = [np.array(run["losses"][len(run["losses"]) // 2 :]) for run in runs]
    noise = [np.diff(losses).std() for losses in late]
    claims = {
        "see the same images, three times over": {run["images"][-1] for run in runs} == {30_000},
        "the larger the batch, the less noise": noise[0] > noise[1] > noise[2],
        "most images are soon easy": np.median(late[0]) < 0.2,
        "a few are still badly wrong": 0 < np.mean(late[0] > 2.3) < 0.1,
        "learns most from each image": one.mean() > some.mean() > many.mean(),
        "ends best, and ends last": one[-1] > some[-1] > many[-1],
        "keep their rate, and it crawls": by_rate[0] < one[-1] - 8,
        "comes within two points": abs(by_rate[-1] - one[-1]) < 2,
    }
    assert [claim for claim, holds in claims.items() if not holds] == []
