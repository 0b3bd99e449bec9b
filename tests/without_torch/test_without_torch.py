import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from lab.paths import APP_ROOT

HIDING = Path(__file__).parent / "hiding"


def python(*words):
    variables = {**os.environ, "PYTHONPATH": str(HIDING), "PYTEST_ADDOPTS": ""}  # which might name this very test
    return subprocess.run([sys.executable, *words], cwd=APP_ROOT, env=variables, capture_output=True, encoding="utf-8")


@pytest.mark.slow
def test_the_command_line_starts_from_another_model_and_refuses_a_network():
    assert json.loads(python("-m", "lab", "run", "penguins", "--no-verdict").stdout)["scores"]["validation"]
    refused = python("-m", "lab", "run", "penguins", "--model", "network")
    assert refused.returncode == 2 and refused.stderr.startswith("Neural networks and step-by-step learning need")


@pytest.mark.parametrize("marks", ["not slow", pytest.param("slow", marks=pytest.mark.slow)])
def test_the_pages(marks):
    ran = python("-m", "pytest", "-n0", "-m", marks, "tests/pages/without_torch.py")
    assert ran.returncode == 0, ran.stdout
