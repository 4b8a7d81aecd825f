import os
import shutil
import subprocess
import sys

import pytest

from tests.builders import PROJECT

USE = """
import numpy as np
from patent_pipelines.linear.vectors import products, quantised
products(np.ones((1, 2), np.float32), np.zeros((1, 1), np.int32), *quantised(np.ones((1, 2))))
print(len(products.stats.cache_hits))
"""


@pytest.fixture
def start(tmp_path):
    """With a package whose folders can hold no cache, not even the superuser's."""
    package = tmp_path / "patent_pipelines"
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PROJECT / "src" / package.name, package, ignore=skipped)
    (package / "linear" / "__pycache__").touch()

    def run(home):
        own = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
        settings = {"cwd": tmp_path, "env": os.environ | own, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, "-c", USE], check=True, **settings)

    return run


def test_a_read_only_installation_compiles_once_until_a_shared_piece_changes(start, tmp_path):
    assert [start(tmp_path / "home").stdout for _ in range(2)] == ["0\n", "1\n"]
    with (tmp_path / "patent_pipelines" / "compiled" / "best.py").open("a") as source:
        source.write("\n")
    assert start(tmp_path / "home").stdout == "0\n"


def test_with_nowhere_to_write_it_still_works_and_names_the_remedy(start, tmp_path):
    (tmp_path / "file").touch()
    assert "NUMBA_CACHE_DIR" in start(tmp_path / "file" / "home").stderr
