"""How PyTensor's types map to tgraph's.

A complex array is a real one with a last axis of length 2, and float16 is held as float32. An
array with named dimensions is a plain one, with its axes in the order of its type.
"""

import functools
import sys
from typing import Any

import numpy as np
from pytensor.graph.basic import Variable
from pytensor.scalar.basic import ScalarType
from pytensor.tensor.random.type import AbstractRandomGeneratorType
from pytensor.tensor.type import TensorType

from tgraph._native import Form, Graph, Kind
from tgraph._native import Type as NativeType

NATIVE_DTYPES = frozenset(
    ["bool", "float32", "float64"]
    + [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
)
_HELD_AS = {"float16": "float32", "complex64": "float32", "complex128": "float64"}


def held_dtype(dtype: str) -> str:
    return _HELD_AS.get(dtype, dtype)


def has_named_dimensions(type_: Any) -> bool:
    module = sys.modules.get("pytensor.xtensor.type")
    return module is not None and isinstance(type_, module.XTensorType)


def zeros_like(variable: Any) -> Any:
    if has_named_dimensions(variable.type):
        return sys.modules["pytensor.xtensor"].zeros_like(variable)
    return variable.zeros_like()


def form_of(type_: Any) -> Form:
    # Sparse types are subclasses of TensorType.
    if (type(type_) is TensorType or has_named_dimensions(type_)) and held_dtype(
        type_.dtype
    ) in NATIVE_DTYPES:
        return Form.ARRAY
    if isinstance(type_, ScalarType) and held_dtype(type_.dtype) in NATIVE_DTYPES:
        return Form.NUMPY_SCALAR
    lists = sys.modules.get("pytensor.typed_list.type")
    if lists and isinstance(type_, lists.TypedListType):
        return Form.LIST if form_of(type_.ttype) in (Form.ARRAY, Form.LIST) else Form.OBJECT
    return Form.GENERATOR if isinstance(type_, AbstractRandomGeneratorType) else Form.OBJECT


def is_dense(variable: Variable) -> bool:
    return form_of(variable.type) in (Form.ARRAY, Form.NUMPY_SCALAR)


def is_complex(variable: Variable) -> bool:
    return is_dense(variable) and variable.type.dtype.startswith("complex")


def is_sparse_in_use() -> bool:
    return "pytensor.sparse.type" in sys.modules


def is_sparse(variable: Variable) -> bool:
    return type(variable.type) is not TensorType and isinstance(variable.type, TensorType)


def has_native_entries(variable: Variable) -> bool:
    """Whether an array or a sparse matrix has a dtype and a format that the sparse ops take."""
    return (
        getattr(variable.type, "format", "csr") != "bsr"
        and getattr(variable.type, "dtype", "bool") in NATIVE_DTYPES
    )


def is_real(variable: Variable) -> bool:
    """Whether the variable is an array of floats."""
    return is_dense(variable) and variable.type.dtype.startswith("float")


def is_discrete(variable: Variable) -> bool:
    return is_dense(variable) and variable.type.dtype.startswith(("bool", "int", "uint"))


def is_array(variable: Variable) -> bool:
    """Whether the variable is an array of the same shape in the dialect."""
    return is_dense(variable) and not variable.type.dtype.startswith("complex")


def is_tensor(variable: Variable) -> bool:
    return is_array(variable) and variable.type.ndim > 0


def held_shape(type_: Any) -> tuple[int | None, ...]:
    return (*type_.shape, 2) if type_.dtype.startswith("complex") else tuple(type_.shape)


def to_held(dtype: str, value: Any) -> np.ndarray:
    array = np.asarray(value, dtype=dtype)
    if dtype.startswith("complex"):
        array = array[..., None].view(held_dtype(dtype))
    return np.asarray(array, dtype=held_dtype(dtype), order="C")


def _from_held(type_: Any, array: np.ndarray) -> Any:
    is_pair = type_.dtype.startswith("complex")
    value = array.view(type_.dtype)[..., 0] if is_pair else array.astype(type_.dtype)
    return value[()] if isinstance(type_, ScalarType) else value


def kind_of(type_: Any) -> Kind:
    form = form_of(type_)
    if form is Form.LIST:
        return Kind.list_of(kind_of(type_.ttype))
    if form not in (Form.ARRAY, Form.NUMPY_SCALAR):
        return Kind(form)
    if type_.dtype in NATIVE_DTYPES:
        return Kind(form, np.dtype(type_.dtype), type_.ndim)
    held = Kind(Form.ARRAY, np.dtype(held_dtype(type_.dtype)), len(held_shape(type_)))
    return held.converted(
        functools.partial(to_held, type_.dtype), functools.partial(_from_held, type_)
    )


def native_type(graph: Graph, type_: Any) -> NativeType:
    form = form_of(type_)
    if form is Form.LIST:
        item = type_.ttype
        if form_of(item) is Form.ARRAY:
            item = item.clone(shape=(None,) * item.ndim)
        return graph.list_type(native_type(graph, item))
    if form in (Form.ARRAY, Form.NUMPY_SCALAR):
        return graph.array_type(held_dtype(type_.dtype), held_shape(type_))
    return graph.rng_type() if form is Form.GENERATOR else graph.object_type()
