"""Text, pictures and tables of a compilation, and libraries for C."""

import ctypes
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.ops import wrap_py
from pytensor.raise_op import Assert

import tgraph

NAME = '"]} */ <b>&lt; σ\\ {0} %s'  # noqa: RUF001
x = pt.dvector(NAME)
checked = Assert(NAME)(pt.log(1 + x), x[0] > 0)


def read_picture(**phase):
    dot = tgraph.to_dot([x], checked, **phase)
    svg = subprocess.check_output(["dot", "-Tsvg"], input=dot.encode())
    return [element.text for element in ET.fromstring(svg).findall(".//{*}text")]


def test_pictures_before_and_after_a_phase():
    before, after = read_picture(before="stabilize"), read_picture(after="stabilize")
    assert "log" in before and "log1p" not in before
    assert "log1p" in after and "log" not in after
    assert NAME in after


def test_every_phase_can_be_drawn():
    for phase in tgraph.explain(tgraph.function([x], checked)).phases[1:-2]:
        assert NAME in read_picture(before=phase.name)
    assert "tgraph_entry_main" in read_picture(after="lowering")
    with pytest.raises(ValueError, match="unknown phase"):
        read_picture(before="lunch")


def test_names_and_messages_stay_text_in_ir(tools):
    text = tgraph.to_mlir([x], checked)
    assert tools("tgraph-opt", input=text).stdout.strip() == text.strip()
    assert tools("tgraph-run", "--arg=[0]", input=text).stderr.endswith(f": {NAME}\n")


def test_the_table_fits_a_terminal_and_a_notebook(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    rewrites = {f"a-long-rewrite-{k}": k for k in range(9)}
    report = tgraph.Explanation((tgraph.PhaseReport("scan", 0.5, 7, rewrites),), (NAME,), "hit")
    assert max(map(len, repr(report).splitlines())) <= 80
    assert all(f"{name} ({count})" in repr(report) for name, count in rewrites.items())
    page = ET.fromstring(f"<div>{report._repr_html_()}</div>")
    assert [cell.text for cell in page.iter("td")][:3] == ["scan", "500.00", "7"]
    assert f"Cache: hitPython fallbacks: {NAME}" in "".join(page.itertext())


def test_a_library_with_large_data_and_lapack(tmp_path):
    data, scale = np.linspace(1, 2, 50_000), pytensor.shared(1.0, name="scale")
    determinant = pt.linalg.det(pt.diag(checked))
    total = (pt.log(data) * pt.gammaln(data + x[0])).sum() * scale + determinant
    tgraph.compile_library([x], total, tmp_path / "libmodel.so")
    subprocess.run(["cc", "-fsyntax-only", "-Wall", "-Werror", tmp_path / "model.h"], check=True)

    library, values, result = ctypes.CDLL(tmp_path / "libmodel.so"), np.arange(1.0, 31), np.zeros(1)
    library.model_context_create.restype = ctypes.c_void_p
    library.model_context_error.restype = ctypes.c_char_p
    context = ctypes.c_void_p(library.model_context_create())
    arguments = context, values.ctypes, values.ctypes.shape, ctypes.c_double(1), result.ctypes
    assert library.model_main(*arguments) == 0
    np.testing.assert_allclose(result, tgraph.function([x], total)(values), rtol=1e-12)
    values[0] = 0
    assert library.model_main(*arguments) == 1
    assert library.model_context_error(context).decode().endswith(f"AssertionError: {NAME}")
    library.model_context_destroy(context)


def test_a_library_cannot_run_python(tmp_path):
    with pytest.raises(ValueError, match=r"FromFunctionOp.* runs in Python"):
        output = wrap_py([pt.dvector], [pt.dvector])(np_sort)(x)
        tgraph.compile_library([x], output, tmp_path / "libmodel.so")
    assert not list(tmp_path.iterdir())


def np_sort(values):
    return np.sort(values)
