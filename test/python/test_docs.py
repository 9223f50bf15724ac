"""The examples run, and the generated page is current."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*arguments):
    return subprocess.check_output([sys.executable, *arguments], cwd=ROOT, text=True)


def test_every_op_of_pytensor_is_in_the_table():
    def read_table(text):
        rows = (line.split("|")[2:4] for line in text.splitlines() if line.startswith("| `"))
        return {
            (name, column)
            for row in rows
            for column, cell in enumerate(row)
            for name in re.findall(r"\w+", cell)
        }

    present = read_table(run("docs/write_coverage.py"))
    assert ("Elemwise", 0) in present
    assert present <= read_table((ROOT / "docs/coverage.md").read_text()), "run ./dev docs"


def test_demo():
    printed = run("examples/demo.py")
    assert printed.count("Python fallbacks: none") == printed.count("gradients agree") == 2


def test_pymc_example():
    printed = run("examples/pymc_model.py")
    assert "slope: 2.0" in printed
    assert "slope on new data: -1.0" in printed


@pytest.mark.parametrize("page", ["README.md", "docs/pytensor.md", "docs/pymc.md"])
def test_python_in_a_page(page):
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL
    )
    assert blocks
    run("-c", "\n".join(blocks))
