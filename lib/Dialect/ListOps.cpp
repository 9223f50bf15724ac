#include "OpSupport.h"

using namespace tgraph;

LogicalResult ListType::verify(function_ref<InFlightDiagnostic()> emitError, Type itemType) {
  if (isValueType(itemType))
    return success();
  return emitError() << "a list holds arrays, lists, generators or host objects, not " << itemType;
}

LogicalResult ListMakeOp::verify() {
  for (auto [position, type] : llvm::enumerate(getItems().getTypes()))
    if (failed(expectLike(*this, "item #" + Twine(position), type, getType().getItemType())))
      return failure();
  return success();
}

LogicalResult ListGetOp::verify() {
  return expectLike(*this, "the result", getType(), getList().getType().getItemType());
}

LogicalResult ListFindOp::verify() {
  if (!holdsArrays(getList().getType()))
    return emitOpError() << "cannot compare the items of " << getList().getType();
  return expectLike(*this, "the item", getItem().getType(), getList().getType().getItemType());
}
