// Building a module from Python.

#include "Graph.h"

#include "Bindings.h"
#include "Casters.h"
#include "tgraph/Runtime/Arena.h"
#include "tgraph/Transforms/Rules.h"

#include "mlir/IR/AsmState.h"
#include "llvm/ADT/StringSwitch.h"

using namespace nanobind::literals;

namespace tgraph::python {

Type Graph::findElement(StringRef dtype) {
  bool isUnsigned = dtype.consume_front("u");
  unsigned bits = 0;
  if (dtype.consume_front("int") && !dtype.getAsInteger(10, bits))
    return isUnsigned ? ops.getIntegerType(bits, /*isSigned=*/false) : ops.getIntegerType(bits);
  return llvm::StringSwitch<Type>(dtype)
      .Case("float64", ops.getF64Type())
      .Case("float32", ops.getF32Type())
      .Case("bool", ops.getI1Type())
      .Default({});
}

static std::string getDtype(Value array) {
  Type element = getElementType(array);
  if (isBool(element))
    return "bool";
  const char *kind = isFloat(array) ? "float" : isSigned(element) ? "int" : "uint";
  return kind + std::to_string(element.getIntOrFloatBitWidth());
}

void Graph::nameArgument(unsigned position, StringRef name) {
  auto function = llvm::cast<func::FuncOp>(module->getBody()->front());
  function.setArgAttr(position, TGraphDialect::kNameAttr, ops.getStringAttr(name));
}

void Graph::markAsData(ArrayRef<unsigned> positions) {
  auto function = llvm::cast<func::FuncOp>(module->getBody()->front());
  // Nothing else reads the mark.
  if (contains<MatrixEntriesOp, LaplaceOp>(function))
    for (unsigned position : positions)
      function.setArgAttr(position, TGraphDialect::kDataAttr, ops.getUnitAttr());
}

static TypedAttr borrowArray(PyArrayObject *array, Type type) {
  auto giveBack = [owner = Py_NewRef(reinterpret_cast<PyObject *>(array))](void *, size_t, size_t) {
    nb::gil_scoped_acquire lock;
    Py_DECREF(owner);
  };
  return DenseResourceElementsAttr::get(
      llvm::cast<ShapedType>(type), "data",
      UnmanagedAsmResourceBlob::allocateWithAlign(
          {PyArray_BYTES(array), static_cast<size_t>(PyArray_NBYTES(array))},
          getByteWidth(getElementType(type)), giveBack));
}

void Graph::fixArgument(unsigned position, PyArrayObject *sample) {
  auto function = llvm::cast<func::FuncOp>(module->getBody()->front());
  Type type = getArrayType({PyArray_DIMS(sample), static_cast<size_t>(PyArray_NDIM(sample))},
                           getElementType(function.getArgument(position)));
  // As a resource, it is no part of the cache's key.
  function.setArgAttr(position, TGraphDialect::kFixedAttr,
                      getRank(type) > 0 ? Attribute(borrowArray(sample, type)) : ops.getUnitAttr());
}

PyArrayObject *Graph::snapshot(PyArrayObject *array) {
  Snapshot &own = snapshots[array];
  if (!own.copy) {
    own.original = nb::borrow(reinterpret_cast<PyObject *>(array));
    // NumPy's own memory would have vector loads straddle lines of the cache.
    constexpr size_t kAlignment = runtime::Arena::kAlignment;
    nb::module_ numpy = nb::module_::import_("numpy");
    nb::object bytes = numpy.attr("empty")(PyArray_NBYTES(array) + kAlignment, "uint8");
    size_t offset = -reinterpret_cast<uintptr_t>(PyArray_DATA(asArray(bytes))) % kAlignment;
    own.copy = numpy.attr("ndarray")(own.original.attr("shape"), own.original.attr("dtype"), bytes,
                                     offset);
    std::copy_n(PyArray_BYTES(array), PyArray_NBYTES(array), PyArray_BYTES(asArray(own.copy)));
  }
  return asArray(own.copy);
}

Value Graph::arrayConstant(PyArrayObject *array, Type element) {
  Type type =
      getArrayType({PyArray_DIMS(array), static_cast<size_t>(PyArray_NDIM(array))}, element);
  if (PyArray_SIZE(array) <= kMaxFoldedElements)
    return pooledConstant(
        copyConstantAttr(type, ArrayRef(PyArray_BYTES(array), PyArray_NBYTES(array))));
  PyArrayObject *copy = snapshot(array);
  TypedAttr &resource = snapshots[array].resource;
  if (!resource || resource.getType() != type)
    resource = borrowArray(copy, type);
  return pooledConstant(resource);
}

static Type getType(Graph &graph, StringRef dtype,
                    const std::vector<std::optional<int64_t>> &shape) {
  return getArrayType(
      llvm::map_to_vector(shape, [](auto extent) { return extent.value_or(kDynamic); }),
      graph.findElement(dtype));
}

static SmallVector<Value> makeIfElse(Graph &graph, Value condition, SmallVector<Value> onTrue,
                                     SmallVector<Value> onFalse) {
  return graph.ifElse(graph.toBool(condition), [&] { return onTrue; }, [&] { return onFalse; });
}

static SmallVector<Value> makeScan(Graph &graph, const TappedScan &loop,
                                   const nb::callable &buildBody) {
  return graph.tappedScan(loop, [&](ValueRange inputs) {
    return nb::cast<SmallVector<Value>>(buildBody(SmallVector<Value>(inputs)));
  });
}

static SmallVector<Value>
mapOverBatch(Graph &graph, ArrayRef<Operand> operands, unsigned batchRank,
             ArrayRef<std::pair<Type, std::optional<SmallVector<Value>>>> results,
             const nb::callable &buildBody) {
  auto cores = llvm::map_to_vector(
      results, [](const auto &result) { return Graph::Core{result.first, result.second}; });
  return graph.mapOverBatch(operands, batchRank, cores, [&](ValueRange inputs) {
    return nb::cast<SmallVector<Value>>(buildBody(SmallVector<Value>(inputs)));
  });
}

static std::optional<SmallVector<Value>> vectorize(Graph &graph, ArrayRef<Operand> operands,
                                                   unsigned batchRank,
                                                   const nb::callable &buildBody) {
  return graph.vectorize(operands, batchRank, [&](ValueRange inputs) {
    return nb::cast<SmallVector<Value>>(buildBody(SmallVector<Value>(inputs)));
  });
}

template <typename Op, typename... Arguments>
static Value make(Graph &graph, Arguments... arguments) {
  return graph.create<Op>(arguments...);
}

static SmallVector<Value> makeRandom(Graph &graph, StringRef distribution, Value rng,
                                     ArrayRef<Value> parameters,
                                     const std::optional<SmallVector<Value>> &size) {
  return graph
      .random(distribution, rng, parameters, size ? std::optional<ValueRange>(*size) : std::nullopt)
      ->getResults();
}

static void bindOperands(nb::module_ &module) {
  nb::class_<Type>(module, "Type"); // NOLINT(bugprone-unused-raii)
  nb::class_<Value>(module, "Value")
      .def_prop_ro("dtype",
                   [](Value value) -> std::optional<std::string> {
                     return isArrayType(value.getType()) ? std::optional(getDtype(value))
                                                         : std::nullopt;
                   })
      .def_prop_ro("ndim", [](Value value) { return getRank(value); })
      .def(
          "__eq__", [](Value a, Value b) { return a == b; }, nb::is_operator())
      .def("__hash__", [](Value value) { return std::hash<void *>()(value.getAsOpaquePointer()); });
  nb::class_<Operand>(module, "Operand").def(nb::init<Value, uint64_t>());
  using Bound = std::optional<Value>;
  nb::class_<Subscript>(module, "Subscript")
      .def_static("at", Subscript::at)
      .def_static(
          "slice",
          [](Bound start, Bound stop, Bound step) {
            return Subscript::slice(start.value_or(Value()), stop.value_or(Value()),
                                    step.value_or(Value()));
          },
          "start"_a.none(), "stop"_a.none(), "step"_a.none());
  nb::enum_<Update>(module, "Update").value("SET", Update::Set).value("ADD", Update::Add);
  nb::enum_<Combiner> combiners(module, "Combiner");
  for (auto index : llvm::seq(getMaxEnumValForCombiner() + 1))
    combiners.value(stringifyCombiner(Combiner(index)).upper().c_str(), Combiner(index));

  nb::class_<TappedScan>(module, "TappedScan")
      .def("__init__",
           [](TappedScan *loop, Value steps, SmallVector<Value> sequences, bool stops) {
             new (loop) TappedScan{steps, std::move(sequences), {}, {}, {}, stops};
           })
      .def(
          "add_buffer",
          [](TappedScan &loop, Value rows, SmallVector<int64_t> reads, SmallVector<int64_t> writes,
             Bound unwritten) {
            loop.buffers.push_back(
                {rows, std::move(reads), std::move(writes), unwritten.value_or(Value())});
          },
          "rows"_a, "reads"_a, "writes"_a, "unwritten"_a.none())
      .def("add_state",
           [](TappedScan &loop, Value init, Type type) { loop.states.push_back({init, type}); })
      .def("add_stack",
           [](TappedScan &loop, Value length, Type row) { loop.stacks.push_back({length, row}); });
}

void bindGraph(nb::module_ &module) {
  bindOperands(module);
  nb::class_<Graph>(module, "Graph")
      .def(nb::init<>())
      .def("array_type", getType)
      .def("rng_type", [](Graph &graph) -> Type { return RngType::get(&graph.context); })
      .def("object_type", [](Graph &graph) -> Type { return ObjectType::get(&graph.context); })
      .def("list_type",
           [](Graph &graph, Type item) -> Type { return ListType::get(&graph.context, item); })
      .def("add_argument", &Graph::addArgument)
      .def("finish", &Graph::finish)
      .def("name_argument", &Graph::nameArgument)
      .def("mark_as_data", &Graph::markAsData)
      .def("fix_argument", [](Graph &graph, unsigned position,
                              nb::handle sample) { graph.fixArgument(position, asArray(sample)); })

      .def("constant", [](Graph &graph, nb::handle array,
                          Type element) { return graph.arrayConstant(asArray(array), element); })
      .def("snapshot",
           [](Graph &graph, nb::handle array) {
             return nb::borrow(reinterpret_cast<PyObject *>(graph.snapshot(asArray(array))));
           })
      .def("index", &Graph::index)
      .def("to_index", &Graph::toIndex)
      .def("cast", &Graph::cast)
      .def("elemwise", &Graph::elemwise)
      .def("dim", &Graph::dim)
      .def("dims", &Graph::dims)
      .def("stretch_to", &Graph::stretchTo)
      .def("shape",
           [](Graph &graph, Value array) -> Value {
             return graph.create<ShapeOp>(getDynamicArrayType(1, graph.ops.getI64Type()), array);
           })
      .def("shape_hint",
           [](Graph &graph, Value tensor, ValueRange extents) -> Value {
             return graph.create<ShapeHintOp>(tensor.getType(), tensor, extents);
           })
      .def("specify_shape", &Graph::specifyShape)
      .def("broadcast_to", &Graph::broadcastTo)
      .def("dimshuffle", &Graph::dimshuffle)
      .def("reshape", &Graph::reshape)
      .def("make_vector", &Graph::makeVector)
      .def("join", &Graph::join)
      .def("split", &Graph::split)
      .def("arange", &Graph::arange)
      .def("eye", &Graph::eye)
      .def("diagonal", &Graph::diagonal)
      .def("reduce", &Graph::reduceAs)
      .def("cumulate", &Graph::cumulate)
      .def("matmul", &Graph::matmul)
      .def("assume",
           [](Graph &graph, Value matrices, StringRef structure) -> Value {
             return graph.create<AssumeOp>(matrices.getType(), matrices,
                                           symbolizeStructure(structure).value_or(Structure::None));
           })
      .def("map_over_batch", mapOverBatch)
      .def("vectorize", vectorize)
      .def("iota", &Graph::iota)
      .def("make_list", make<ListMakeOp, Type, ValueRange>)
      .def("list_length",
           [](Graph &graph, Value list) {
             return make<ListLengthOp>(graph, graph.ops.getI64Type(), list);
           })
      .def("list_get", [](Graph &graph, Value list, Value index,
                          Type item) { return make<ListGetOp>(graph, item, list, index); })
      .def("list_splice",
           [](Graph &graph, Value list, Value start, Value stop, Value inserted) {
             return make<ListSpliceOp>(graph, list.getType(), list, start, stop, inserted);
           })
      .def("list_take",
           [](Graph &graph, Value list, Value positions) {
             return make<ListTakeOp>(graph, list.getType(), list, positions);
           })
      .def(
          "list_find",
          [](Graph &graph, Value list, Value item) {
            return SmallVector<Value>(
                graph.create<ListFindOp>(graph.ops.getI64Type(), graph.ops.getI64Type(), list, item)
                    .getResults());
          })
      .def("row", &Graph::row)
      .def("read", &Graph::read)
      .def("write", &Graph::write)
      .def("check",
           [](Graph &graph, Value input, Value condition, StringRef exception, StringRef message) {
             return graph.check(input, graph.toBool(condition), exception, escapeMessage(message));
           })
      .def("ifelse", makeIfElse)
      .def("scan", makeScan)
      .def("random", makeRandom, "distribution"_a, "rng"_a, "parameters"_a, "size"_a.none())
      .def("foreign", [](Graph &graph, int64_t id, StringRef label, ValueRange inputs,
                         ArrayRef<Type> types) {
        return SmallVector<Value>(graph.create<ForeignOp>(types, inputs, id, label).getResults());
      });
}

} // namespace tgraph::python
