#include "OpSupport.h"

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

void TGraphDialect::initialize() {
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
}

Operation *TGraphDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                              Location loc) {
  return ConstantOp::create(builder, loc, type, cast<TypedAttr>(value));
}
