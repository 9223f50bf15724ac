#include "Remarks.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using tgraph::LimitRemarks;

// A remark on a limit is known by its metadata: this word, the function's name and the message.
static constexpr StringLiteral kMarker = "tgraph.limit";

void tgraph::remarkLimit(Operation *op, const Twine &message) {
  remarkLimit(op, op->getLoc(), message);
}

void tgraph::remarkLimit(Operation *op, Location location, const Twine &message) {
  Builder builder(op->getContext());
  auto function =
      isa<func::FuncOp>(op) ? cast<func::FuncOp>(op) : op->getParentOfType<func::FuncOp>();
  StringAttr text = builder.getStringAttr(message);
  InFlightDiagnostic remark = emitRemark(location, text.getValue());
  for (Attribute entry : {builder.getStringAttr(kMarker),
                          function ? function.getSymNameAttr() : builder.getStringAttr(""), text})
    remark.getUnderlyingDiagnostic()->getMetadata().emplace_back(entry);
}

bool LimitRemarks::includes(Diagnostic &diagnostic) {
  ArrayRef<DiagnosticArgument> metadata = diagnostic.getMetadata();
  return metadata.size() == 3 &&
         metadata[0].getKind() == DiagnosticArgument::DiagnosticArgumentKind::Attribute &&
         metadata[0].getAsAttribute() ==
             StringAttr::get(diagnostic.getLocation().getContext(), kMarker);
}

bool LimitRemarks::isRepeat(Diagnostic &diagnostic) {
  ArrayRef<DiagnosticArgument> metadata = diagnostic.getMetadata();
  return includes(diagnostic) &&
         !seen.insert({metadata[1].getAsAttribute(), metadata[2].getAsAttribute()}).second;
}
