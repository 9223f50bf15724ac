#include "tgraph/Transforms/Rules.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace tgraph;

namespace {
struct Driver : testing::Test {
  Driver() { context.loadDialect<TGraphDialect, func::FuncDialect>(); }

  /// Returns the diagnostics.
  std::string simplifyWith(Rules rules) {
    module = parseSourceString<ModuleOp>(R"(
      func.func @main(%x: f64, %v: tensor<?xf64>) -> tensor<?xf64> {
        %sin = tgraph.sin %x : f64
        %sum = tgraph.add %sin, %v : (f64, tensor<?xf64>) -> tensor<?xf64>
        return %sum : tensor<?xf64>
      })",
                                         &context);
    std::string messages;
    ScopedDiagnosticHandler handler(&context,
                                    [&](Diagnostic &diagnostic) { messages += diagnostic.str(); });
    simplify(&module->front(), rules.freeze(), counts);
    return messages;
  }

  MLIRContext context;
  OwningOpRef<ModuleOp> module;
  RewriteCounts counts;
};
} // namespace

template <typename From, typename To>
static Value swapFunction(From op, ArrayBuilder &arrays) {
  return arrays.make<To>(op.getInput());
}

TEST_F(Driver, NamesARuleThatMakesAnInvalidOp) {
  Rules rules(&context);
  rules.add<SinOp>("exp-of-integer", [](SinOp op, ArrayBuilder &arrays) -> Value {
    return ExpOp::create(arrays.builder, op.getLoc(), op.getType(), arrays.index(1));
  });
  EXPECT_TRUE(StringRef(simplifyWith(std::move(rules)))
                  .contains("the rewrite 'exp-of-integer' left an invalid 'tgraph.exp'"));
  EXPECT_TRUE(counts.madeInvalidIR);
}

TEST_F(Driver, NamesARuleThatBreaksAUser) {
  Rules rules(&context);
  rules.add<SinOp>("narrow", [](SinOp op, PatternRewriter &rewriter) {
    ArrayBuilder arrays(rewriter, op.getLoc());
    rewriter.replaceOp(op, arrays.cast(op.getInput(), rewriter.getF32Type()));
    return success();
  });
  EXPECT_TRUE(StringRef(simplifyWith(std::move(rules)))
                  .contains("the rewrite 'narrow' left an invalid 'tgraph.add'"));
  EXPECT_TRUE(counts.madeInvalidIR);
}

TEST_F(Driver, StopsRulesThatUndoEachOther) {
  for (bool isTesting : {false, true}) {
    isTesting ? setenv("TGRAPH_VERIFY", "1", /*overwrite=*/1) : unsetenv("TGRAPH_VERIFY");
    Rules rules(&context);
    rules.add("there", swapFunction<SinOp, CosOp>);
    rules.add("back", swapFunction<CosOp, SinOp>);
    EXPECT_EQ(simplifyWith(std::move(rules)),
              "these rewrites undo each other, and were switched off: back, there");
    EXPECT_TRUE(succeeded(verify(*module)));
    EXPECT_EQ(counts.madeInvalidIR, isTesting);
  }
}

TEST_F(Driver, IsSilentAboutASoundRule) {
  Rules rules(&context);
  rules.add("there", swapFunction<SinOp, CosOp>);
  EXPECT_EQ(simplifyWith(std::move(rules)), "");
  EXPECT_EQ(counts.fired["there"], 1U);
}
