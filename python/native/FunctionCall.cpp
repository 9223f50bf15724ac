// `Function.__call__`, for calls that need none of PyTensor's defaults or conversions.

#include "Bindings.h"
#include "Callable.h"
#include "Casters.h"

namespace tgraph::python {

/// Whether a Python or NumPy scalar is exactly a value of this dtype.
static bool isScalarOf(int typeNumber, PyObject *argument) {
  if (isDouble(argument))
    return typeNumber == NPY_DOUBLE;
  if (PyLong_CheckExact(argument)) {
    constexpr int64_t kLargestExact = int64_t{1} << 53;
    int overflow = 0;
    int64_t value = PyLong_AsLongLongAndOverflow(argument, &overflow);
    return !overflow &&
           (typeNumber == NPY_INT64 ||
            (typeNumber == NPY_DOUBLE && -kLargestExact <= value && value <= kLargestExact));
  }
  if (!PyArray_IsScalar(argument, Generic))
    return false;
  PyArray_Descr *dtype = PyArray_DescrFromScalar(argument);
  nb::object owner = nb::steal(reinterpret_cast<PyObject *>(dtype));
  return dtype && (dtype->type_num == typeNumber ||
                   (dtype->type_num == NPY_FLOAT && typeNumber == NPY_DOUBLE));
}

/// Whether PyTensor's own filter would pass `argument` with its value unchanged.
static bool isAccepted(PyObject *argument, const Input &input) {
  const Kind &kind = input.kind;
  if (!kind.isPlainArray())
    return false;
  if (!PyArray_CheckExact(argument))
    return kind.rank == 0 && isScalarOf(kind.typeNumber, argument);
  PyArrayObject *array = asArray(argument);
  return PyArray_TYPE(array) == kind.typeNumber && PyArray_NDIM(array) == kind.rank &&
         PyArray_ISALIGNED(array) &&
         std::equal(
             input.shape.begin(), input.shape.end(), PyArray_DIMS(array),
             [](int64_t declared, int64_t actual) { return declared < 0 || declared == actual; });
}

/// Puts the arguments in the order of the inputs. Fails unless each input is given just once.
static bool arrange(const Callable &callable, ArrayRef<PyObject *> positional, PyObject *keywords,
                    SmallVectorImpl<PyObject *> &arguments) {
  Py_ssize_t named = keywords ? PyTuple_Size(keywords) : 0;
  if (std::ssize(positional) + named != callable.plainArguments)
    return false;
  arguments.assign(positional.begin(), positional.end());
  arguments.resize(callable.plainArguments);
  for (Py_ssize_t k = 0; k < named; ++k) {
    PyObject *name = PyTuple_GetItem(keywords, k);
    size_t position = positional.size() + k;
    if (name != callable.inputs[position].name.ptr()) {
      PyObject *found = PyDict_GetItem(callable.positions.ptr(), name);
      if (!found)
        return false;
      position = PyLong_AsSize_t(found);
    }
    // The values of the keywords follow the positional arguments.
    if (std::exchange(arguments[position], positional.end()[k]))
      return false;
  }
  return true;
}

namespace {
/// Holds a lock of Python's, unless that is null.
class Turn {
public:
  explicit Turn(nb::object lock) : lock(std::move(lock)) {
    static const nb::handle acquireName = intern("acquire");
    if (this->lock)
      this->lock.attr(acquireName)();
  }
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  ~Turn() {
    static const nb::handle releaseName = intern("release");
    if (lock)
      Py_XDECREF(PyObject_CallMethodObjArgs(lock.ptr(), releaseName.ptr(), nullptr));
  }

private:
  nb::object lock;
};
} // namespace

/// Anything that it cannot serve goes to the method `_call_in_python`.
static PyObject *callFunction(PyObject *self, PyObject *const *given, Py_ssize_t count,
                              PyObject *keywords) {
  static const nb::handle vmName = intern("vm"), profileName = intern("profile"),
                          trustName = intern("trust_input"), singleName = intern("unpack_single"),
                          noneName = intern("return_none"), slowName = intern("_call_in_python"),
                          lockName = intern("_cells_lock");
  try {
    nb::handle function = self;
    auto isSet = [&](nb::handle name) { return PyObject_IsTrue(function.attr(name).ptr()) == 1; };
    nb::object vm = function.attr(vmName);
    Callable *callable = nb::isinstance<Callable>(vm) ? nb::inst_ptr<Callable>(vm) : nullptr;
    SmallVector<PyObject *, 256> arguments;
    auto isTaken = [&](PyObject *argument, const Input &input) {
      return isAccepted(argument, input) ||
             (callable->usesDevice && input.kind.isPlainArray() && isDeviceArray(argument));
    };
    if (!callable || !arrange(*callable, ArrayRef(given, count), keywords, arguments) ||
        isSet(profileName) ||
        !(isSet(trustName) ||
          std::equal(arguments.begin(), arguments.end(), callable->inputs.begin(), isTaken)))
      return PyObject_Vectorcall(function.attr(slowName).ptr(), given, count, keywords);

    // Each call must see the updates of the one before.
    bool hasUpdates = !callable->outputs.empty() && callable->outputs.back().updates;
    Turn turn(hasUpdates ? nb::object(function.attr(lockName)) : nb::object());
    nb::list values = callable->call(arguments);
    Py_ssize_t returned = std::ssize(callable->outputs);
    for (; returned > 0 && callable->outputs[returned - 1].updates; --returned)
      callable->inputs[*callable->outputs[returned - 1].updates].cell[0] = values[returned - 1];
    if (returned == 1 && isSet(singleName))
      return Py_NewRef(PyList_GetItem(values.ptr(), 0));
    if (returned == 0 && isSet(noneName))
      return nb::none().release().ptr();
    return returned == std::ssize(callable->outputs) ? values.release().ptr()
                                                     : PyList_GetSlice(values.ptr(), 0, returned);
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::bad_alloc &) {
    PyErr_NoMemory();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  }
  return nullptr;
}

void bindFunctionCall(nb::module_ &module) {
  static PyMethodDef method = {
      "__call__", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(callFunction)),
      METH_FASTCALL | METH_KEYWORDS, nullptr};
  module.attr("call_function") = nb::steal(PyDescr_NewMethod(&PyBaseObject_Type, &method));
}

} // namespace tgraph::python
