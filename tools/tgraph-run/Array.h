#ifndef TGRAPH_TOOLS_RUN_ARRAY_H
#define TGRAPH_TOOLS_RUN_ARRAY_H

#include "tgraph/Dialect/Constants.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tgraph {

/// An argument, in C order.
struct Array {
  SmallVector<int64_t> shape;
  std::vector<char> bytes;
};

/// Reads `2.5`, `true` or `[[1, 2], [3, 4]]`.
llvm::Expected<Array> parseLiteral(StringRef text, Type type);
/// Reads what `numpy.save` wrote, which must hold `type`'s elements.
llvm::Expected<Array> parseNpy(llvm::MemoryBufferRef file, Type type);
llvm::Expected<Array> readNpy(StringRef path, Type type);

/// Prints a literal. Floats get `digits` significant digits, or with 0 as many as identify them.
void printArray(raw_ostream &stream, Type element, ArrayRef<int64_t> shape, const char *bytes,
                unsigned digits);

} // namespace tgraph

#endif // TGRAPH_TOOLS_RUN_ARRAY_H
