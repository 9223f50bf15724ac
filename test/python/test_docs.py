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


def read_blocks(page):
    """Each fenced block's language and text, and the file that the words just before it name."""
    pattern = r"(?:`([\w./]+)`:\n\n)?^```(\w*)\n(.*?)^```"
    return re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)


PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Generated, or full of commands that take an hour.
UNRUN = {"coverage.md", "ops.md", "passes.md", "performance.md"}


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if p.name not in UNRUN and "```" in p.read_text()],
    ids=lambda p: p.name,
)
def test_the_examples_of_a_page(page, tmp_path, monkeypatch):
    """A `console` block sets up a machine, and a block with no language is a diagram."""
    for name in "build", "examples", "test":
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    script, printed = [], ""
    for name, language, text in read_blocks(page):
        if language == "python":
            script.append(text)
        elif language == "sh":
            printed = subprocess.check_output(["bash", "-ec", text], text=True)
        elif language == "text":
            assert text in printed
        elif (ROOT / name).is_file():
            assert text in (ROOT / name).read_text()
        elif language not in ("", "console"):
            Path(name).write_text(text)
    Path("page.py").write_text("\n".join(script))
    subprocess.run([sys.executable, "page.py"], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_links_of_a_page(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
