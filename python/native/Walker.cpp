// Visits each variable of a PyTensor graph once, without recursion. Constants, element ops and
// dimshuffles make up nearly all of a large graph, so those never reach Python.

#include "Bindings.h"
#include "Casters.h"
#include "Graph.h"

#include "llvm/Support/SaveAndRestore.h"

namespace tgraph::python {
namespace {

class Walker {
public:
  /// With `keepsNames`, each op's location also names the first named variable that needs it.
  Walker(Graph &graph, nb::handle tensorType, nb::handle tensorConstant, bool keepsNames)
      : graph(graph), tensorType(tensorType), tensorConstant(tensorConstant),
        keepsNames(keepsNames), scopes(1) {}

  /// Imports whatever `variable` depends on. `importer` is asked about all that is not simple.
  Value getValue(nb::handle variable, nb::handle importer);
  /// Keeps an earlier binding, or a replacement.
  void bind(nb::handle variable, Value value) {
    if (!findReplacement(variable))
      add(variable, value, readType(variable));
  }
  /// For later readers of a variable, a value that is as good as the one that it has.
  void rebind(nb::handle variable, Value value) {
    if (auto known = scopes.back().find(variable.ptr()); known != scopes.back().end())
      known->second.operand.value = value;
    else
      bind(variable, value);
  }
  /// Makes `variable` stand for `replacement` in the outermost graph.
  void replace(nb::handle variable, nb::handle replacement) {
    replacements[keep(variable)] = keep(replacement);
  }
  /// The axes of a variable that has been imported along which it broadcasts.
  uint64_t getStretchMask(nb::handle variable) const {
    return scopes.back().lookup(variable.ptr()).operand.stretchMask;
  }
  bool isUsed(nb::handle variable) { return scopes.back().lookup(variable.ptr()).isUsed; }

  /// An inner graph sees none of the variables outside it.
  void enter() { scopes.emplace_back(); }
  void leave() { scopes.pop_back(); }

  /// Where the user's program made the current node, if PyTensor recorded that.
  std::optional<std::pair<std::string_view, unsigned>> getPlace() const {
    auto place = graph.location->findInstanceOf<FileLineColLoc>();
    return place ? std::optional(
                       std::pair(std::string_view(place.getFilename().getValue()), place.getLine()))
                 : std::nullopt;
  }

private:
  struct Declared {
    /// Null unless the variable is a tensor of a dtype that the dialect has.
    Type element = {};
    uint64_t stretchMask = 0;
  };
  struct Entry {
    Operand operand;
    bool isPlain = false;
    bool isUsed = false;
  };
  /// The name of an element op, the order of a dimshuffle, and whether the Op is a request.
  using Description =
      std::tuple<std::optional<std::string>, std::optional<SmallVector<int64_t>>, bool>;

  PyObject *keep(nb::handle object) { return kept.emplace_back(nb::borrow(object)).ptr(); }
  void add(nb::handle variable, Value value, Declared declared) {
    if (declared.element && getRank(value) >= 2)
      value = assume(value, readTags(variable));
    bool isPlain = declared.element && declared.element == getElementType(value);
    // As on PyTensor's default backend, which learns such lengths while it rewrites.
    for (auto [axis, extent] : llvm::enumerate(getShape(value)))
      declared.stretchMask |= uint64_t{declared.element && extent == 1} << axis;
    scopes.back().try_emplace(keep(variable), Entry{{value, declared.stretchMask}, isPlain});
  }
  PyObject *findReplacement(nb::handle variable) const {
    return scopes.size() == 1 ? replacements.lookup(variable.ptr()) : nullptr;
  }
  Declared readType(nb::handle variable);
  /// Quicker than asking the tag, whose class has a `__getattribute__` in Python.
  nb::dict getTags(nb::handle variable) const {
    nb::object tag = variable.attr(tagName);
    PyObject *tags = PyObject_GenericGetDict(tag.ptr(), nullptr);
    if (!tags)
      throw nb::python_error();
    return nb::steal<nb::dict>(tags);
  }
  Structure readTags(nb::handle variable);
  Value assume(Value matrices, Structure known) {
    return known == Structure::None ? matrices
                                    : graph.create<AssumeOp>(matrices.getType(), matrices, known);
  }
  void locate(nb::handle variable);
  /// Null if it has none, or if names are not kept.
  StringAttr readName(nb::handle variable);
  const Description &describe(nb::handle node, nb::handle importer);
  void importLeaf(nb::handle variable, nb::handle importer);
  void importNode(nb::handle node, nb::handle output, const nb::object &inputs,
                  nb::handle importer);

  Graph &graph;
  nb::handle tensorType, tensorConstant;
  bool keepsNames;
  /// What the node that is being imported is credited to. May be null.
  StringAttr credited;
  nb::handle dataName = intern("data"), dtypeName = intern("dtype"), inputsName = intern("inputs"),
             opName = intern("op"), ownerName = intern("owner"), shapeName = intern("shape"),
             tagName = intern("tag"), traceName = intern("trace"), typeName = intern("type");
  std::array<std::pair<nb::handle, Structure>, 3> structureTags = {
      {{intern("lower_triangular"), Structure::Lower},
       {intern("upper_triangular"), Structure::Upper},
       {intern("psd"), Structure::PositiveDefinite}}};
  std::vector<DenseMap<PyObject *, Entry>> scopes;
  DenseMap<PyObject *, PyObject *> replacements;
  DenseMap<PyObject *, Description> descriptions;
  DenseMap<std::pair<PyObject *, unsigned>, LocationAttr> locations;
  /// The tables hold addresses, which must not be reused.
  std::vector<nb::object> kept;
};
} // namespace

Walker::Declared Walker::readType(nb::handle variable) {
  nb::object type = variable.attr(typeName);
  if (!type.type().is(tensorType))
    return {};
  Declared declared{graph.findElement(nb::cast<std::string_view>(type.attr(dtypeName)))};
  uint64_t bit = 1;
  for (nb::handle extent : nb::borrow<nb::tuple>(type.attr(shapeName))) {
    if (!extent.is_none() && nb::cast<int64_t>(extent) == 1)
      declared.stretchMask |= bit;
    bit <<= 1;
  }
  return declared;
}

Structure Walker::readTags(nb::handle variable) {
  nb::dict tags = getTags(variable);
  Structure known = Structure::None;
  for (auto [name, structure] : structureTags)
    if (PyObject *tag = PyDict_GetItem(tags.ptr(), name.ptr()); tag && PyObject_IsTrue(tag) == 1)
      known = known | structure;
  return known;
}

/// The phases cannot read a large constant, since its data is no part of the cache's key.
static Structure findZerosOfLargeMatrix(PyArrayObject *array) {
  if (PyArray_NDIM(array) != 2 || PyArray_SIZE(array) <= kMaxFoldedElements ||
      PyArray_DIM(array, 0) != PyArray_DIM(array, 1))
    return Structure::None;
  Structure known = Structure::Lower | Structure::Upper;
  size_t width = PyArray_ITEMSIZE(array);
  for (npy_intp row = 0; row < PyArray_DIM(array, 0) && known != Structure::None; ++row) {
    StringRef bytes(static_cast<const char *>(PyArray_GETPTR2(array, row, 0)),
                    PyArray_STRIDE(array, 0));
    if (bytes.take_front(row * width).find_first_not_of('\0') != StringRef::npos)
      known = bitEnumClear(known, Structure::Upper);
    if (bytes.find_first_not_of('\0', (row + 1) * width) != StringRef::npos)
      known = bitEnumClear(known, Structure::Lower);
  }
  return known;
}

void Walker::locate(nb::handle variable) {
  nb::object traces = getTags(variable).get(traceName, nb::none());
  nb::object frames =
      traces.is_none() || nb::len(traces) == 0 ? nb::tuple() : nb::object(traces[0]);
  for (size_t position = nb::len(frames); position-- > 0;) {
    nb::object frame = frames[position];
    nb::object file = frame[0];
    auto line = nb::cast<unsigned>(frame[1]);
    LocationAttr &known = locations[{file.ptr(), line}];
    if (!known)
      known = FileLineColLoc::get(&graph.context,
                                  nb::cast<std::string_view>(nb::handle(keep(file))), line, 0);
    graph.location = known;
    // PyTensor leaves most of its own frames out of a trace, but not those of this file.
    if (!cast<FileLineColLoc>(known).getFilename().getValue().ends_with("/pytensor/gradient.py"))
      return;
  }
}

StringAttr Walker::readName(nb::handle variable) {
  nb::object name = keepsNames ? nb::getattr(variable, "name", nb::none()) : nb::none();
  if (!nb::isinstance<nb::str>(name) || nb::len(name) == 0)
    return {};
  auto text = nb::cast<nb::bytes>(name.attr("encode")("utf-8", "backslashreplace"));
  return StringAttr::get(&graph.context, StringRef(text.c_str(), text.size()));
}

const Walker::Description &Walker::describe(nb::handle node, nb::handle importer) {
  nb::object op = node.attr(opName);
  if (auto known = descriptions.find(op.ptr()); known != descriptions.end())
    return known->second;
  auto description = nb::cast<Description>(importer.attr("describe")(op));
  return descriptions[keep(op)] = std::move(description);
}

void Walker::importLeaf(nb::handle variable, nb::handle importer) {
  Declared declared = readType(variable);
  nb::object data =
      declared.element && variable.type().is(tensorConstant) ? variable.attr(dataName) : nb::none();
  // PyTensor has given a constant's data its dtype, but not always C order.
  bool isReady = PyArray_CheckExact(data.ptr()) && PyArray_ISCARRAY_RO(asArray(data)) &&
                 PyArray_ITEMSIZE(asArray(data)) == getByteWidth(declared.element);
  if (isReady && PyArray_NDIM(asArray(data)) > 0)
    importer.attr("keep_data")(variable, data);
  add(variable,
      isReady ? assume(graph.arrayConstant(asArray(data), declared.element),
                       findZerosOfLargeMatrix(asArray(data)))
              : nb::cast<Value>(importer.attr("import_leaf")(variable)),
      declared);
}

void Walker::importNode(nb::handle node, nb::handle output, const nb::object &inputs,
                        nb::handle importer) {
  llvm::SaveAndRestore outer(graph.location);
  locate(output);
  if (credited) {
    auto named = dyn_cast<NameLoc>(graph.location);
    graph.location = NameLoc::get(credited, named ? named.getChildLoc() : graph.location);
  }
  Declared declared = readType(output);
  bool isPlain = static_cast<bool>(declared.element);
  SmallVector<Operand, 4> operands;
  for (nb::handle input : inputs) {
    Entry &entry = scopes.back()[input.ptr()];
    entry.isUsed = true;
    isPlain &= entry.isPlain;
    operands.push_back(entry.operand);
  }
  const auto &[elementName, order, isRequest] = describe(node, importer);
  if (isPlain && elementName)
    add(output, graph.elemwise(*elementName, operands, declared.element), declared);
  else if (isPlain && order)
    add(output, graph.dimshuffle(operands[0].value, *order), declared);
  else
    importer.attr("import_node")(node);
}

Value Walker::getValue(nb::handle variable, nb::handle importer) {
  constexpr size_t kStepsBetweenSignals = 4096;
  // Each of these is kept alive by the one below it, or by the importer.
  SmallVector<std::pair<nb::handle, StringAttr>, 16> pending = {{variable, credited}};
  for (size_t step = 1; !pending.empty(); ++step) {
    if (step % kStepsBetweenSignals == 0 && PyErr_CheckSignals() < 0)
      throw nb::python_error();
    auto [current, userName] = pending.back();
    auto isKnown = [&](nb::handle other) { return scopes.back().contains(other.ptr()); };
    if (isKnown(current)) {
      pending.pop_back();
    } else if (PyObject *replacement = findReplacement(current)) {
      if (isKnown(replacement))
        add(current, getValue(replacement, importer), readType(current));
      else
        pending.emplace_back(replacement, userName);
    } else if (nb::object node = current.attr(ownerName); node.is_none()) {
      importLeaf(current, importer);
    } else {
      size_t waiting = pending.size();
      StringAttr name = readName(current);
      llvm::SaveAndRestore outer(credited, name ? name : userName);
      bool isRequest = std::get<bool>(describe(node, importer));
      nb::object inputs = isRequest ? importer.attr("seal")(node) : node.attr(inputsName);
      for (nb::handle input : inputs)
        if (!isKnown(input))
          pending.emplace_back(input, credited);
      std::reverse(pending.begin() + waiting, pending.end());
      if (pending.size() == waiting)
        importNode(node, current, inputs, importer);
    }
  }
  Entry &entry = scopes.back()[variable.ptr()];
  entry.isUsed = true;
  return entry.operand.value;
}

void bindWalker(nb::module_ &module) {
  nb::class_<Walker>(module, "Walker")
      .def(nb::init<Graph &, nb::handle, nb::handle, bool>(), nb::keep_alive<1, 2>())
      .def("value", &Walker::getValue)
      .def("bind", &Walker::bind)
      .def("rebind", &Walker::rebind)
      .def("replace", &Walker::replace)
      .def("stretch_mask", &Walker::getStretchMask)
      .def("is_used", &Walker::isUsed)
      .def("enter", &Walker::enter)
      .def("leave", &Walker::leave)
      .def_prop_ro("place", &Walker::getPlace);
}

} // namespace tgraph::python
