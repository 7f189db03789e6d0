"""Tools that a machine may lack. Without one, its tests are skipped; in CI they fail."""

import os

import pytest


def lacking(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not available")
