// Hooks that the generated op classes call, and checks that several verifiers share.

#ifndef TGRAPH_LIB_DIALECT_OPSUPPORT_H
#define TGRAPH_LIB_DIALECT_OPSUPPORT_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

enum class ElementDomain : uint8_t { Any, Number, Float, Bits };

ParseResult parseElementOp(OpAsmParser &parser, OperationState &state);
void printElementOp(OpAsmPrinter &printer, Operation *op);
LogicalResult verifyElementOp(Operation *op, ElementDomain domain);
OpFoldResult foldElementOp(Operation *op, ArrayRef<Attribute> constants);
void inferElementShapes(Operation *op, ShapeContext &shapes);

LogicalResult verifyCoreOp(CoreOp op);
void inferCoreShapes(CoreOp op, ShapeContext &shapes);

/// Each tensor operand runs along the same axis as the result.
std::optional<AxisSources> traceEachTensor(Operation *op, int64_t axis);
SmallVector<Value> batchElementOp(Operation *op, Batch &batch, ValueRange operands);
SmallVector<Value> batchCoreOp(CoreOp op, Batch &batch, ValueRange operands);

Speculation::Speculatability findSpeculatability(Operation *op);
LogicalResult reifyShapes(Operation *op, OpBuilder &builder, ReifiedRankedShapedTypeDims &shapes);
void addCanonicalizationPatternsOf(StringRef opName, RewritePatternSet &patterns);

/// Attaches those of upstream's interfaces that ODS does not declare.
void attachUpstreamInterfaces(TGraphDialect &dialect);

/// The shape that all tensors among `operands` must have.
Shape unifyOperands(ValueRange operands, ShapeContext &shapes);

/// Checks `result`, described by `role`, against an input of this rank and element type.
LogicalResult verifyReduction(Operation *op, ReductionAttr reduction, unsigned rank, Type element,
                              const Twine &role, Type result);
/// What is left of `shape` after `reduction`, which may be null.
Shape dropAxes(ArrayRef<Index> shape, ReductionAttr reduction);

ParseResult parseAxisOrder(OpAsmParser &parser, DenseI64ArrayAttr &order);
void printAxisOrder(OpAsmPrinter &printer, Operation *op, ArrayRef<int64_t> order);

ParseResult parseDetails(OpAsmParser &parser,
                         SmallVectorImpl<OpAsmParser::UnresolvedOperand> &details,
                         SmallVectorImpl<Type> &types);
void printDetails(OpAsmPrinter &printer, Operation *op, ValueRange details, TypeRange types);

ParseResult parseSubscripts(OpAsmParser &parser,
                            SmallVectorImpl<OpAsmParser::UnresolvedOperand> &bounds,
                            DenseI8ArrayAttr &layout);
void printSubscripts(OpAsmPrinter &printer, Operation *op, ValueRange bounds,
                     ArrayRef<int8_t> layout);

/// Checks that `actual`, described by `role`, has this rank and element type.
LogicalResult expectArray(Operation *op, const Twine &role, Type actual, unsigned rank,
                          Type element);

/// Checks that `actual` differs from `expected` in its extents at most.
LogicalResult expectLike(Operation *op, const Twine &role, Type actual, Type expected);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_OPSUPPORT_H
