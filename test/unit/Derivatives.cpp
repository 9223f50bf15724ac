#include "tgraph/Dialect/Derivatives.h"

#include "tgraph/Dialect/Constants.h"
#include "tgraph/Import/GraphBuilder.h"
#include "tgraph/Pipelines/Pipeline.h"

#include <gtest/gtest.h>

using namespace tgraph;

namespace {
/// A linear op that leaves its pullBack to the transpose of itself.
struct MirrorOp : Op<MirrorOp, OpTrait::OneOperand, OpTrait::OneResult, DifferentiableOp::Trait,
                     MemoryEffectOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MirrorOp)
  using Op::Op;

  static StringRef getOperationName() { return "test.mirror"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  static Value make(ArrayBuilder &arrays, Value x) {
    return arrays.builder.create({arrays.location, getOperationName(), x, x.getType()})
        ->getResult(0);
  }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> & /*none*/) {}

  void pushForward(Pushforward &sweep) {
    sweep.setTangent(getOperation()->getResult(0),
                     make(sweep.getBuilder(), sweep.getTangent(getOperand())));
  }
  void pullBack(Pullback &sweep) { sweep.transpose(*this); }
};

struct TestDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestDialect)

  static StringRef getDialectNamespace() { return "test"; }
  explicit TestDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<TestDialect>()) {
    addOperations<MirrorOp>();
  }
};

struct Derivatives : testing::Test {
  Derivatives() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
    context.loadDialect<TGraphDialect, func::FuncDialect>();
  }

  LogicalResult differentiate() {
    PipelineOptions options;
    options.stopAfter = "differentiate";
    return runPipeline(*module, options);
  }

  MLIRContext context;
  OpBuilder builder{&context};
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getUnknownLoc());
};
} // namespace

TEST_F(Derivatives, ComposeFromCpp) {
  GraphBuilder graph(builder, *module);
  Value three = graph.constant(builder.getF64FloatAttr(3));
  Value one = graph.number(1, three);
  auto cube = [&](ValueRange x) { return SmallVector<Value>{graph.make<MulOp>(x[0], x[0], x[0])}; };
  auto slope = [&](ValueRange x) {
    return SmallVector<Value>{buildVjp(graph, x, one, cube).getResult(1)};
  };
  graph.finish(buildJvp(graph, three, one, slope).getResults());

  ASSERT_TRUE(succeeded(differentiate()));
  ValueRange results = cast<func::FuncOp>(module->getBody()->front()).front().back().getOperands();
  EXPECT_EQ(matchScalar(results[0]), 27);
  EXPECT_EQ(matchScalar(results[1]), 18);
}

TEST_F(Derivatives, AnOpWhoseTransposeIsItselfIsRefused) {
  context.loadDialect<TestDialect>();
  GraphBuilder graph(builder, *module);
  Value one = graph.constant(builder.getF64FloatAttr(1));
  auto mirror = [&](ValueRange x) { return SmallVector<Value>{MirrorOp::make(graph, x[0])}; };
  graph.finish(buildVjp(graph, one, one, mirror).getResults());

  std::string messages;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &own) { messages += own.str(); });
  EXPECT_TRUE(failed(differentiate()));
  EXPECT_TRUE(StringRef(messages).contains("'test.mirror' has no derivative: its pushForward"));
}

TEST_F(Derivatives, EveryOpHasARuleOrIsListed) {
  GraphBuilder graph(builder, *module);
  graph.finish({});
  ASSERT_TRUE(succeeded(differentiate()));

  std::vector<std::string> without;
  for (RegisteredOperationName name : context.getRegisteredOperations())
    if (isa<TGraphDialect>(name.getDialect()) && !name.hasInterface<DifferentiableOp>() &&
        !name.hasTrait<Request>() && !name.hasTrait<Solver>() &&
        !name.hasTrait<OpTrait::IsTerminator>())
      without.push_back(name.stripDialect().str());
  std::vector<std::string> expected = {
      // No float of these depends on an operand.
      "apply_pivots", "argmax", "argsort_rows", "constant", "dim", "iota", "list.find",
      "list.length", "merge_positions", "product_positions", "repeat_positions", "search_sorted",
      "shape", "stop_gradient",
      // An earlier phase replaces it.
      "recover",
      // Later phases make these.
      "accumulate", "download", "elemwise", "function_address", "guard", "lookup", "once", "packed",
      "routine", "tiles", "upload", "view",
      // docs/derivatives.md names these.
      "eig", "foreign", "householder", "list.get", "list.make", "list.splice", "list.take", "qz",
      "schur", "sparse_correlate", "sparse_descent", "triangular_sylvester", "tridiagonal_factor",
      "tridiagonal_solve"};
  llvm::sort(without);
  llvm::sort(expected);
  EXPECT_EQ(without, expected);
}
