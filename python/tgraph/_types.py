"""How PyTensor's types map to tgraph's."""

import numpy as np
from pytensor.graph.basic import Variable
from pytensor.graph.type import Type
from pytensor.scalar.basic import ScalarType
from pytensor.tensor.random.type import RandomGeneratorType
from pytensor.tensor.type import TensorType

from tgraph._native import Form, Graph, Kind
from tgraph._native import Type as NativeType

NATIVE_DTYPES = frozenset(
    ["bool", "float32", "float64"]
    + [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
)


def form_of(type_: Type) -> Form:
    # Sparse types are subclasses of TensorType.
    if type(type_) is TensorType and type_.dtype in NATIVE_DTYPES:
        return Form.ARRAY
    if isinstance(type_, ScalarType) and type_.dtype in NATIVE_DTYPES:
        return Form.NUMPY_SCALAR
    return Form.GENERATOR if isinstance(type_, RandomGeneratorType) else Form.OBJECT


def is_array(variable: Variable) -> bool:
    return form_of(variable.type) in (Form.ARRAY, Form.NUMPY_SCALAR)


def is_tensor(variable: Variable) -> bool:
    return is_array(variable) and variable.type.ndim > 0


def kind_of(variable: Variable) -> Kind:
    type_ = variable.type
    if is_array(variable):
        return Kind(form_of(type_), np.dtype(type_.dtype), type_.ndim)
    return Kind(form_of(type_))


def native_type(graph: Graph, variable: Variable) -> NativeType:
    if is_array(variable):
        return graph.array_type(variable.type.dtype, variable.type.shape)
    return graph.rng_type() if form_of(variable.type) is Form.GENERATOR else graph.object_type()
