// Lets functions that take LLVM's containers be bound as they are.

#ifndef TGRAPH_PYTHON_CASTERS_H
#define TGRAPH_PYTHON_CASTERS_H

#include "mlir/IR/ValueRange.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

// NOLINTBEGIN(readability-identifier-naming): these are nanobind's names.
namespace nanobind::detail {

template <typename T, unsigned N>
struct type_caster<llvm::SmallVector<T, N>> : list_caster<llvm::SmallVector<T, N>, T> {};

/// Reads a `Storage`, and lends it as a `View` for the length of the call.
template <typename View, typename Storage>
struct view_caster {
  NB_TYPE_CASTER(View, make_caster<Storage>::Name)

  bool from_python(handle source, uint32_t flags, cleanup_list *cleanup) noexcept {
    if (!storage.from_python(source, flags, cleanup))
      return false;
    value = View(storage.value);
    return true;
  }

  make_caster<Storage> storage;
};

template <typename T>
struct type_caster<llvm::ArrayRef<T>> : view_caster<llvm::ArrayRef<T>, llvm::SmallVector<T, 4>> {};
template <>
struct type_caster<mlir::ValueRange>
    : view_caster<mlir::ValueRange, llvm::SmallVector<mlir::Value, 4>> {};
template <>
struct type_caster<llvm::StringRef> : view_caster<llvm::StringRef, std::string_view> {};

} // namespace nanobind::detail
// NOLINTEND(readability-identifier-naming)

#endif // TGRAPH_PYTHON_CASTERS_H
