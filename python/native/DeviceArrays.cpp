#include "DeviceArrays.h"

#include "Bindings.h"
#include "Casters.h"

#include <nanobind/ndarray.h>

namespace tgraph::python {
using runtime::Slot;
using namespace runtime::cuda;

using Imported = nb::ndarray<nb::ro, nb::device::cuda>;

namespace {
/// A result on the device.
struct DeviceArray {
  nb::object view() const;

  Block block;
  int typeNumber;
  std::vector<size_t> shape;
};

/// The base of a read-only array whose copy on the device therefore stays right.
struct Resident {
  nb::object memory;
  std::shared_ptr<Mirror> mirror;
};

/// The base of an array that has only the shape and dtype of one on the device.
struct StandIn {
  nb::object original;
};
} // namespace

static nb::object getDtype(int typeNumber) {
  return nb::steal(reinterpret_cast<PyObject *>(PyArray_DescrFromType(typeNumber)));
}

static nb::dlpack::dtype describeElement(int typeNumber) {
  using Code = nb::dlpack::dtype_code;
  Code code = PyTypeNum_ISFLOAT(typeNumber)    ? Code::Float
              : PyTypeNum_ISBOOL(typeNumber)   ? Code::Bool
              : PyTypeNum_ISSIGNED(typeNumber) ? Code::Int
                                               : Code::UInt;
  return {static_cast<uint8_t>(code),
          static_cast<uint8_t>(8 * nb::cast<int>(getDtype(typeNumber).attr("itemsize"))), 1};
}

static size_t countBytes(const Kind &kind, const Slot *slots) {
  size_t bytes = describeElement(kind.typeNumber).bits / 8;
  for (int axis = 0; axis < kind.rank; ++axis)
    bytes *= slots[1 + axis].integer;
  return bytes;
}

template <typename Base>
static Base *findBase(nb::handle object) {
  nb::handle base = PyArray_Check(object.ptr()) ? PyArray_BASE(asArray(object)) : nullptr;
  return base && nb::isinstance<Base>(base) ? nb::inst_ptr<Base>(base) : nullptr;
}

static nb::object makeReadOnly(int typeNumber, ArrayRef<npy_intp> shape, const npy_intp *strides,
                               void *data, nb::object base) {
  nb::object array = nb::steal(PyArray_NewFromDescr(
      &PyArray_Type, PyArray_DescrFromType(typeNumber), shape.size(), shape.data(), strides, data,
      /*flags=*/0, nullptr));
  if (!array || PyArray_SetBaseObject(asArray(array), base.release().ptr()) < 0)
    throw nb::python_error();
  return array;
}

static nb::object makeResident(const nb::object &dense, std::shared_ptr<Mirror> mirror) {
  PyArrayObject *array = asArray(dense);
  return makeReadOnly(PyArray_TYPE(array), ArrayRef(PyArray_DIMS(array), PyArray_NDIM(array)),
                      nullptr, PyArray_DATA(array), nb::cast(Resident{dense, std::move(mirror)}));
}

bool isDeviceArray(nb::handle object) {
  if (PyArray_Check(object.ptr()) || !nb::hasattr(object, "__dlpack_device__"))
    return false;
  nb::object place = object.attr("__dlpack_device__")();
  return nb::cast<int>(nb::int_(place[0])) == nb::device::cuda::value;
}

static Imported importArray(nb::handle object, int typeNumber) {
  using namespace nb::literals;
  // The producer's work then ends before that of the default stream, which a session's waits for.
  constexpr int kDefaultStream = 1;
  nb::object capsule = object.attr("__dlpack__")("stream"_a = kDefaultStream);
  Imported array;
  if (!nb::try_cast(capsule, array, /*convert=*/false))
    throw nb::type_error("an argument on the GPU does not give its memory through DLPack");
  if (array.dtype() != describeElement(typeNumber))
    nb::raise_type_error("an argument on the GPU must have the dtype of its variable, %s",
                         nb::str(getDtype(typeNumber)).c_str());
  if (array.device_id() != 0)
    throw nb::type_error("an argument lies on another GPU than the first, which tgraph uses");
  if (reinterpret_cast<uintptr_t>(array.data()) % array.itemsize() != 0)
    throw nb::type_error("an argument on the GPU must be aligned to the size of its elements");
  int64_t stride = 1;
  for (size_t axis = array.ndim(); axis-- > 0 && array.size() > 0;
       stride *= array.shape_ptr()[axis])
    if (array.shape(axis) > 1 && array.stride(axis) != stride)
      throw nb::type_error("an argument on the GPU must be contiguous, in C order");
  return array;
}

DeviceCall::DeviceCall(runtime::Context &context, std::vector<Timing> *timings)
    : context(context), session(Session::of(context)) {
  session.leavesResults = true;
  session.timings = timings;
}

nb::object DeviceCall::lendArgument(const Kind &kind, nb::handle object, nb::handle cell,
                                    Slot *slots) {
  StandIn *standIn = findBase<StandIn>(object);
  if (kind.isPlainArray() && (standIn || isDeviceArray(object))) {
    auto array = std::make_unique<Imported>(
        importArray(standIn ? standIn->original : object, kind.typeNumber));
    if (std::cmp_not_equal(array->ndim(), kind.rank))
      nb::raise_type_error("expected an array with %d dimensions, but got one with %zu", kind.rank,
                           array->ndim());
    hasDeviceArguments = true;
    void *data = slots->pointer = const_cast<void *>(array->data());
    for (int axis = 0; axis < kind.rank; ++axis)
      slots[1 + axis].integer = array->shape_ptr()[axis];
    if (kind.rank == 0)
      session.download(slots, data, array->nbytes());
    else if (array->size() > 0)
      session.arguments[{data, array->nbytes()}].device = data;
    return nb::capsule(array.release(),
                       [](void *held) noexcept { delete static_cast<Imported *>(held); });
  }

  // Whoever else can see an array may write to it.
  bool mayStay = cell && isUnshared(object);
  nb::object lent = lend(kind, object, /*mayOverwrite=*/false, context, slots);
  if (!kind.isPlainArray() || kind.rank == 0)
    return lent;
  Mirror *mirror = nullptr;
  if (auto *resident = findBase<Resident>(lent))
    mirror = resident->mirror.get();
  else if (mayStay)
    mirror = candidates.emplace_back(cell, nb::borrow(object), lent, std::make_shared<Mirror>())
                 .mirror.get();
  if (mirror)
    session.arguments[{slots->pointer, countBytes(kind, slots)}].mirror = mirror;
  return lent;
}

void DeviceCall::keepUploads() {
  for (auto &[cell, held, dense, mirror] : candidates)
    if (mirror->copy && held.is(cell[0]))
      cell[0] = makeResident(dense, mirror);
}

nb::object DeviceCall::takeResult(const Kind &kind, Slot *slots, bool isUpdate,
                                  nb::handle reusable) {
  if (kind.rank == 0)
    return takeOut(kind, slots, context, reusable);
  size_t bytes = countBytes(kind, slots);
  void *device = session.owns(slots->pointer) ? slots->pointer : nullptr;
  if (hasDeviceArguments && !isUpdate && !kind.decode) {
    DeviceArray array{session.detach(device ? device : session.uploadNew(slots->pointer, bytes)),
                      kind.typeNumber,
                      {}};
    for (int axis = 0; axis < kind.rank; ++axis)
      array.shape.push_back(slots[1 + axis].integer);
    return nb::cast(std::move(array));
  }
  if (device) {
    slots->pointer = context.arena.allocate(bytes);
    if (!slots->pointer)
      throw std::bad_alloc();
    nb::gil_scoped_release unlocked;
    session.download(slots->pointer, device, bytes);
  }
  nb::object array = takeOut(kind, slots, context, {});
  if (!device || !isUpdate || kind.decode)
    return array;
  auto mirror = std::make_shared<Mirror>();
  mirror->copy = session.detach(device);
  return makeResident(array, std::move(mirror));
}

nb::object DeviceArray::view() const {
  nb::capsule owner(new Block(block),
                    [](void *held) noexcept { delete static_cast<Block *>(held); });
  return nb::ndarray<nb::array_api>(block.get(), shape.size(), shape.data(), owner, nullptr,
                                    describeElement(typeNumber), nb::device::cuda::value)
      .cast();
}

static nb::object copyToHost(const DeviceArray &array, nb::handle dtype, nb::handle copy) {
  if (copy.is(Py_False))
    throw nb::value_error("an array on the GPU must be copied to reach the host");
  nb::object host =
      nb::module_::import_("numpy").attr("empty")(array.shape, getDtype(array.typeNumber));
  try {
    Current current;
    Session().download(PyArray_DATA(asArray(host)), array.block.get(),
                       PyArray_NBYTES(asArray(host)));
  } catch (const runtime::Failure &failure) {
    throw std::runtime_error(failure.message);
  }
  return dtype.is_none() ? host : host.attr("astype")(dtype);
}

/// PyTensor's checks of an argument pass this on, where they would copy the array to the host.
static nb::object standIn(const nb::object &original, nb::handle dtype) {
  static const std::array<double, 2> kZero{};
  int typeNumber = nb::cast<int>(dtype.attr("num"));
  Imported array = importArray(original, typeNumber);
  std::vector<npy_intp> strides(array.ndim() + 1);
  return makeReadOnly(typeNumber, ArrayRef(array.shape_ptr(), array.ndim()), strides.data(),
                      const_cast<double *>(kZero.data()), nb::cast(StandIn{original}));
}

void bindDeviceArrays(nb::module_ &module) {
  using namespace nb::literals;
  [[maybe_unused]] nb::class_<Resident> resident(module, "Resident");
  [[maybe_unused]] nb::class_<StandIn> stand(module, "StandIn");
  nb::class_<DeviceArray>(module, "DeviceArray")
      .def_prop_ro("shape", [](const DeviceArray &self) { return nb::tuple(nb::cast(self.shape)); })
      .def_prop_ro("dtype", [](const DeviceArray &self) { return getDtype(self.typeNumber); })
      .def("__array__", copyToHost, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__",
           [](const DeviceArray &) { return std::pair(nb::device::cuda::value, 0); })
      // Its work has ended, so no stream need wait.
      .def("__dlpack__",
           [](const DeviceArray &self, const nb::kwargs &options) {
             if (options.contains("stream"))
               nb::del(options["stream"]);
             return self.view().attr("__dlpack__")(**options);
           })
      .def("__repr__", [](nb::handle self) {
        return nb::str("<{} array of shape {} on the GPU>")
            .format(self.attr("dtype"), self.attr("shape"));
      });
  module.def("is_device_array", isDeviceArray, "object"_a.none());
  module.def("stand_in", standIn);
  module.def("add_cuda_folder", [](const nb::bytes &path) { addFolder(path.c_str()); });
}

} // namespace tgraph::python
