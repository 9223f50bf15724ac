"""check_examples.py REFERENCE: runs the example of each op in the generated reference."""

import re
import sys
import textwrap
from pathlib import Path

import numpy as np
from cases import LITERALS, assert_same, call, check_each, run_tool

VALUE = re.compile(r"^// (%\w+): (.+?) = (.*)\n", re.MULTILINE)


def wrap(example, name):
    """The example as a function, the texts of its arguments, and those of its results."""
    start = re.search(r"^[^/]", example, re.MULTILINE).start()
    inputs, results = VALUE.findall(example[:start]), VALUE.findall(example[start:])
    parameters = ", ".join(f"{value}: {type_}" for value, type_, _ in inputs)
    values, types = (", ".join(result[part] for result in results) for part in (0, 1))
    ending = f"return {values} : {types}" if results else "return"
    code = textwrap.indent(VALUE.sub("", example) + ending, "  ")
    function = f"func.func @{name}({parameters}) -> ({types}) {{\n{code}\n}}\n"
    return function, [text for *_, text in inputs], [text for *_, text in results]


def check(section):
    op = re.match(r"`([\w.]+)`", section)[1]
    example = re.search(r"^```mlir\n(.*?)^```", section, re.MULTILINE | re.DOTALL)
    assert example and op in example[1], "the op has no example"
    function, arguments, results = wrap(example[1], "main")
    run_tool("tgraph-opt", source=function)
    if not results:
        assert "made by lowering" in section or op == "tgraph.foreign", "it shows no result"
        return
    expected = [np.asarray(eval(text, LITERALS)) for text in results]
    actual = call(function, "main", arguments)
    assert not isinstance(actual, str), actual
    # What is shown as 0 may be a rounding error.
    assert_same([np.where(np.abs(got) < 1e-14, 0, got) for got in actual], expected, 1e-5)


if __name__ == "__main__":
    sections = re.split(r"^### ", Path(sys.argv[1]).read_text(), flags=re.MULTILINE)
    check_each([section for section in sections if section.startswith("`tgraph.")], check)
