#include "Values.h"

#include "Generators.h"
#include "tgraph/Runtime/List.h"

#include <cstring>

namespace tgraph::python {
using runtime::Slot;
using Form = Kind::Form;

static constexpr const char *kBlockCapsule = "tgraph.block";

namespace {
struct HostObject : runtime::Handle {
  explicit HostObject(std::shared_ptr<PyObject> object) : object(std::move(object)) {}
  /// Nothing writes to a host object, so a copy can share it.
  std::unique_ptr<Handle> clone() const override { return std::make_unique<HostObject>(object); }

  std::shared_ptr<PyObject> object;
};
} // namespace

static nb::object checked(PyObject *result) {
  if (!result)
    throw nb::python_error();
  return nb::steal(result);
}

static nb::object toDenseArray(const Kind &kind, nb::handle object, int flags) {
  nb::object array;
  if (!(flags & NPY_ARRAY_ENSURECOPY) && PyArray_Check(object.ptr()) &&
      PyArray_TYPE(asArray(object)) == kind.typeNumber &&
      PyArray_CHKFLAGS(asArray(object), flags & NPY_ARRAY_CARRAY) &&
      PyArray_ISNOTSWAPPED(asArray(object)))
    array = nb::borrow(object);
  else
    array = checked(PyArray_FromAny(object.ptr(), PyArray_DescrFromType(kind.typeNumber), 0, 0,
                                    flags, nullptr));
  if (PyArray_NDIM(asArray(array)) != kind.rank)
    nb::raise_type_error("expected an array with %d dimensions, but got one with %d", kind.rank,
                         PyArray_NDIM(asArray(array)));
  return array;
}

static std::unique_ptr<runtime::List> importList(const Kind &item, nb::handle items,
                                                 runtime::Context &context) {
  int64_t width = 0;
  if (item.form != Form::List) {
    nb::object type =
        nb::steal(reinterpret_cast<PyObject *>(PyArray_DescrFromType(item.typeNumber)));
    width = PyDataType_ELSIZE(reinterpret_cast<PyArray_Descr *>(type.ptr()));
  }
  auto list = std::make_unique<runtime::List>(item.rank, width, PyTypeNum_ISFLOAT(item.typeNumber));
  std::vector<Slot> slots(item.countSlots());
  for (nb::handle object : items) {
    nb::object lent = lend(item, object, /*mayOverwrite=*/false, context, slots.data());
    list->items.push_back(list->makeItem(slots.data()));
  }
  return list;
}

static nb::object fill(const Kind &kind, nb::handle object, int flags, runtime::Context &context,
                       Slot *slots) {
  if (kind.form == Form::List) {
    slots->pointer = context.adopt(importList(*kind.item, object, context));
    return nb::borrow(object);
  }
  if (kind.form == Form::Generator || kind.form == Form::Object) {
    slots->pointer =
        context.adopt(kind.form == Form::Generator ? importGenerator(object)
                                                   : std::make_unique<HostObject>(share(object)));
    return nb::borrow(object);
  }
  if (kind.rank == 0 && kind.typeNumber == NPY_DOUBLE && isDouble(object)) {
    slots->real = PyFloat_AsDouble(object.ptr());
    return {};
  }
  nb::object owner = toDenseArray(kind, kind.encode ? kind.encode(object) : object, flags);
  PyArrayObject *array = asArray(owner);
  if (kind.rank == 0)
    std::memcpy(slots, PyArray_DATA(array), PyArray_ITEMSIZE(array));
  else
    slots->pointer = PyArray_DATA(array);
  for (int axis = 0; axis < kind.rank; ++axis)
    slots[1 + axis].integer = PyArray_DIM(array, axis);
  return owner;
}

bool isUnshared(nb::handle object) {
  if (!PyArray_CheckExact(object.ptr()) || Py_REFCNT(object.ptr()) != 1)
    return false;
  PyObject *base = PyArray_BASE(asArray(object));
  return base ? PyCapsule_IsValid(base, kBlockCapsule) && Py_REFCNT(base) == 1
              : PyArray_CHKFLAGS(asArray(object), NPY_ARRAY_OWNDATA);
}

nb::object lend(const Kind &kind, nb::handle object, bool mayOverwrite, runtime::Context &context,
                Slot *slots) {
  if (!mayOverwrite)
    return fill(kind, object, NPY_ARRAY_CARRAY_RO, context, slots);
  return fill(kind, object, NPY_ARRAY_CARRAY | (isUnshared(object) ? 0 : NPY_ARRAY_ENSURECOPY),
              context, slots);
}

void give(const Kind &kind, nb::handle object, runtime::Context &context, Slot *slots) {
  if (!kind.encode && PyTypeNum_ISNUMBER(kind.typeNumber) && PyArray_Check(object.ptr()) &&
      PyArray_ISCOMPLEX(asArray(object)))
    nb::raise_type_error("an Op gave complex numbers for an output that it declares to be real");
  nb::object array = fill(kind, object, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST, context, slots);
  if (kind.rank == 0)
    return;
  size_t bytes = PyArray_NBYTES(asArray(array));
  slots->pointer = context.arena.allocate(bytes);
  if (!slots->pointer)
    throw std::bad_alloc();
  std::memcpy(slots->pointer, PyArray_DATA(asArray(array)), bytes);
}

/// Allocates its own memory if `data` is null.
static nb::object makeArray(const Kind &kind, const Slot *slots, void *data) {
  static_assert(sizeof(Slot) == sizeof(npy_intp));
  return checked(PyArray_NewFromDescr(&PyArray_Type, PyArray_DescrFromType(kind.typeNumber),
                                      kind.rank, reinterpret_cast<const npy_intp *>(slots + 1),
                                      nullptr, data, data ? NPY_ARRAY_CARRAY : 0, nullptr));
}

nb::object copyOut(const Kind &kind, const Slot *slots) {
  if (kind.form == Form::Object)
    return nb::borrow(static_cast<HostObject *>(slots->pointer)->object.get());
  if (kind.form == Form::Generator)
    return exportGenerator(*static_cast<runtime::Handle *>(slots->pointer), {});
  if (kind.form == Form::List) {
    nb::list items;
    for (const auto &item : static_cast<runtime::List *>(slots->pointer)->items)
      items.append(copyOut(*kind.item, item->slots.data()));
    return items;
  }
  nb::object array = makeArray(kind, slots, nullptr);
  if (size_t bytes = PyArray_NBYTES(asArray(array)))
    std::memcpy(PyArray_DATA(asArray(array)), kind.rank == 0 ? slots : slots->pointer, bytes);
  if (kind.decode)
    return kind.decode(array);
  return kind.form == Form::Array ? array : checked(PyArray_Return(asArray(array.release())));
}

nb::object takeOut(const Kind &kind, const Slot *slots, runtime::Context &context,
                   nb::handle reusable) {
  if (kind.form == Form::Generator)
    return exportGenerator(*static_cast<runtime::Handle *>(slots->pointer), reusable);
  if (kind.rank == 0 || kind.decode)
    return copyOut(kind, slots);

  const auto *shape = reinterpret_cast<const npy_intp *>(slots + 1);
  if (reusable) {
    bool isWhole = PyArray_NDIM(asArray(reusable)) == kind.rank &&
                   PyArray_CompareLists(PyArray_DIMS(asArray(reusable)), shape, kind.rank);
    return isWhole ? nb::borrow(reusable) : copyOut(kind, slots);
  }
  // Below this, a copy is cheaper than replacing the arena's block at the next call.
  constexpr npy_intp kMaxCopiedElements = 1024;
  if (PyArray_MultiplyList(shape, kind.rank) <= kMaxCopiedElements)
    return copyOut(kind, slots);

  nb::object array = makeArray(kind, slots, slots->pointer);
  nb::capsule owner(slots->pointer, kBlockCapsule,
                    [](void *data) noexcept { runtime::Arena::freeDetached(data); });
  context.arena.detach(slots->pointer);
  if (PyArray_SetBaseObject(asArray(array), owner.release().ptr()) < 0)
    throw nb::python_error();
  return array;
}

} // namespace tgraph::python
