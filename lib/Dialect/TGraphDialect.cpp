#include "OpSupport.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace tgraph;

#include "tgraph/Dialect/TGraphDialect.cpp.inc"
#include "tgraph/Dialect/TGraphEnums.cpp.inc"
#include "tgraph/Dialect/TGraphInterfaces.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "tgraph/Dialect/TGraphAttrs.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "tgraph/Dialect/TGraphTypes.cpp.inc"
#define GET_OP_CLASSES
#include "tgraph/Dialect/TGraphOps.cpp.inc"

namespace {
struct StoredVersion : DialectVersion {};

struct Bytecode : BytecodeDialectInterface {
  explicit Bytecode(Dialect *dialect) : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const override {
    writer.writeVarInt(TGraphDialect::kVersion);
  }

  std::unique_ptr<DialectVersion> readVersion(DialectBytecodeReader &reader) const override {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)) ||
        failed(TGraphDialect::checkVersion(version, [&] { return reader.emitError(); })))
      return nullptr;
    return std::make_unique<StoredVersion>();
  }
};
} // namespace

LogicalResult TGraphDialect::checkVersion(uint64_t version,
                                          function_ref<InFlightDiagnostic()> emitError) {
  if (version <= kVersion)
    return success();
  return emitError() << "this is version " << version
                     << " of tgraph's format, and this release reads "
                     << "up to version " << kVersion << ": upgrade tgraph";
}

LogicalResult TGraphDialect::verifyOperationAttribute(Operation *op, NamedAttribute attribute) {
  if (attribute.getName() != kVersionAttr)
    return success();
  auto version = dyn_cast<IntegerAttr>(attribute.getValue());
  if (!version)
    return emitError(op->getLoc()) << kVersionAttr << " must be an integer";
  return checkVersion(version.getValue().getLimitedValue(),
                      [&] { return emitError(op->getLoc()); });
}

void TGraphDialect::initialize() {
  addInterfaces<Bytecode>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tgraph/Dialect/TGraphAttrs.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "tgraph/Dialect/TGraphTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "tgraph/Dialect/TGraphOps.cpp.inc"
      >();
  attachUpstreamInterfaces(*this);
}

Operation *TGraphDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                              Location loc) {
  // Along an edge of a loop or a branch, a constant may reach a value with other static extents.
  auto typed = dyn_cast<TypedAttr>(value);
  return typed && typed.getType() == type && isArrayType(type)
             ? ConstantOp::create(builder, loc, type, typed)
             : nullptr;
}
