// The patterns of each phase, for MLIR's greedy driver or any other. Each set includes the patterns
// of earlier phases that tidy what it makes.
//
// A phase may also have steps that look at a whole function, and those run only in its pass:
// `canonicalize` moves masks, `stabilize` follows long chains and sums of exponentials, and `scan`
// merges loops and moves work out of them. The phases that are missing here have only such steps.

#ifndef TGRAPH_TRANSFORMS_PATTERNS_H
#define TGRAPH_TRANSFORMS_PATTERNS_H

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace tgraph {

void populateUselessPatterns(mlir::RewritePatternSet &patterns);
void populateCanonicalizePatterns(mlir::RewritePatternSet &patterns);
void populateStabilizePatterns(mlir::RewritePatternSet &patterns);
void populateExpandPatterns(mlir::RewritePatternSet &patterns);
void populateLiftRandomPatterns(mlir::RewritePatternSet &patterns);
void populateStructurePatterns(mlir::RewritePatternSet &patterns);
void populateRoutinesPatterns(mlir::RewritePatternSet &patterns);
void populateScanPatterns(mlir::RewritePatternSet &patterns);
void populateHoistGuardsPatterns(mlir::RewritePatternSet &patterns);
void populateNarrowProductsPatterns(mlir::RewritePatternSet &patterns);
void populateBlasPatterns(mlir::RewritePatternSet &patterns);
void populateConvUnrolledPatterns(mlir::RewritePatternSet &patterns);
void populateConvDirectPatterns(mlir::RewritePatternSet &patterns);
void populateSpecializePatterns(mlir::RewritePatternSet &patterns);
void populateUncanonicalizePatterns(mlir::RewritePatternSet &patterns);
void populateScalarizePatterns(mlir::RewritePatternSet &patterns);
void populatePostFusionPatterns(mlir::RewritePatternSet &patterns);

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_PATTERNS_H
