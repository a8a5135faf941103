"""What some tests need from the machine. Without it they skip, but in CI they fail."""

import os
import shutil
import sys
from ctypes.util import find_library
from functools import cache

import pytest

__tracebackhide__ = True  # so that a skip is reported at its test


def lack(reason):
    if os.environ.get("CI", "").lower() not in ("", "0", "false"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason, allow_module_level=True)


def need_program(name):
    return shutil.which(name) or lack(f"{name} is not on the path")


def need_library(name):
    return find_library(name) or lack(f"the library {name} is not installed")


def need_drawing():
    """Before `camera.py` is imported, which refuses to load without it."""
    if sys.platform == "linux" and not (find_library("OSMesa") or find_library("EGL")):
        lack("neither OSMesa nor EGL is installed")


def need_model(name, revision=None, file="config.json"):
    """One small file shows whether the model is cached or within reach."""
    if problem := _problem_downloading(name, revision, file):
        lack(f"the model {name} cannot be downloaded ({problem})")


@cache  # each try may wait for a network that is not there
def _problem_downloading(name, revision, file):
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(name, file, revision=revision)
    except OSError as error:
        return type(error).__name__
    return None
