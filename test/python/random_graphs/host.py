"""Runs a graph as a host compiler would: with its own signature, bufferized by stock MLIR."""

import ctypes
import re
import shlex

import numpy as np

import tgraph

from .upstream import ROOT, compile_library, load_runtime

TO_LLVM = shlex.split((ROOT / "test/Host/Inputs/to-llvm.txt").read_text())
MARKS = "llvm.emit_c_interface, tgraph.keep_signature"


def make_c_type(type_, is_tensor):
    element = np.ctypeslib.as_ctypes_type(type_.dtype)
    if not is_tensor:
        return element
    numbers = ctypes.c_int64 * type_.ndim
    fields = [("allocated", ctypes.c_void_p), ("data", ctypes.POINTER(element))]
    fields += [("offset", ctypes.c_int64), ("shape", numbers), ("strides", numbers)]
    return type("MemRef", (ctypes.Structure,), {"_fields_": fields})


def to_c(array, c_type):
    if not issubclass(c_type, ctypes.Structure):
        return c_type(array.item())
    data = array.ctypes.data_as(dict(c_type._fields_)["data"])
    strides = tuple(stride // array.itemsize for stride in array.strides)
    return ctypes.byref(c_type(array.ctypes.data, data, 0, array.shape, strides))


def from_c(result, dtype):
    if not isinstance(result, ctypes.Structure):
        return np.array(result, dtype)
    start = result.offset
    return np.array(result.data[start : start + np.prod(result.shape, dtype=int)], dtype).reshape(
        result.shape
    )


def run(arguments, outputs, excluded):
    load_runtime()
    source = tgraph.to_mlir(list(arguments), outputs)
    header = re.search(
        r"func.func @main\((.*)\) -> (.*?)(?: attributes \{(.*)\})? \{$", source, re.M
    )
    marks = ", ".join(filter(None, [MARKS, header[3]]))
    marked = f"func.func @main({header[1]}) -> {header[2]} attributes {{{marks}}} {{"
    function = compile_library(
        source.replace(header[0], marked), excluded, TO_LLVM
    )._mlir_ciface_main

    def make_c_types(variables, texts):
        pairs = zip(variables, texts, strict=True)
        return [make_c_type(x.type, text.startswith("tensor")) for x, text in pairs]

    arrays = [np.array(value, x.dtype, order="C") for x, value in arguments.items()]
    given = map(to_c, arrays, make_c_types(arguments, re.findall(r"%arg\d+: (\S+)", header[1])))
    types = make_c_types(outputs, header[2].strip("()").split(", "))
    if len(types) == 1 and not issubclass(types[0], ctypes.Structure):
        function.restype = types[0]
        return [from_c(function(*given), outputs[0].dtype)]
    fields = [(f"result{position}", own) for position, own in enumerate(types)]
    results = type("Results", (ctypes.Structure,), {"_fields_": fields})()
    function(ctypes.byref(results), *given)
    return [
        from_c(getattr(results, name), y.dtype)
        for (name, _), y in zip(fields, outputs, strict=True)
    ]
