// Reads the input as a .npy file and as a literal, of the type that its last byte chooses.

#include "tgraph-run/Array.h"

using namespace tgraph;

/// An array that is accepted must be whole.
static void check(llvm::Expected<Array> array, Type type) {
  if (!array)
    llvm::consumeError(array.takeError());
  else if (array->shape.size() != getRank(type) ||
           getStaticSize(array->shape).value_or(-1) * getByteWidth(getElementType(type)) !=
               std::ssize(array->bytes))
    llvm::report_fatal_error("the elements do not fill the shape");
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  Builder types(&context);
  const std::array<Type, 6> elements = {
      types.getF64Type(), types.getF32Type(), types.getI1Type(),
      types.getI8Type(),  types.getI64Type(), types.getIntegerType(16, /*isSigned=*/false)};
  if (size == 0)
    return 0;
  unsigned choice = data[size - 1];
  Type element = elements[choice / 4 % elements.size()];
  Type type = getDynamicArrayType(choice % 4, element);
  StringRef text(reinterpret_cast<const char *>(data), size - 1);
  check(parseNpy({text, "input"}, type), type);
  check(parseLiteral(text, type), type);
  return 0;
}
