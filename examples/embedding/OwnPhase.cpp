// Builds sum(exp(x)), adds a phase that keeps every exponent at or below 2, and calls the result.

#include "tgraph/Engine/Executable.h"
#include "tgraph/Import/GraphBuilder.h"

#include "mlir/Pass/Pass.h"

using namespace tgraph;

namespace {
struct CapExponents : PassWrapper<CapExponents, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CapExponents)

  void runOnOperation() override {
    getOperation().walk([](ExpOp exp) {
      OpBuilder builder(exp);
      ArrayBuilder arrays(builder, exp.getLoc());
      Value cap = arrays.constant(builder.getFloatAttr(getElementType(exp.getType()), 2));
      exp->setOperand(0, arrays.make<MinimumOp>(exp.getOperand(), cap));
    });
  }
};
} // namespace

static OwningOpRef<ModuleOp> buildGraph(MLIRContext &context) {
  OpBuilder builder(&context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder.getUnknownLoc());
  GraphBuilder graph(builder, *module);
  Type f64 = builder.getF64Type();
  Value x = graph.addArgument(getDynamicArrayType(1, f64), /*isMutable=*/false);
  Value exps = graph.make<ExpOp>(x);
  graph.finish(graph.reduceAs(Combiner::Add, exps, {0}, f64, f64, /*mayBeEmpty=*/true));
  return module;
}

int main() {
  llvm::cantFail(PhaseRegistry::global().add(
      {"cap-exponents", /*position=*/35, {"fast_run"}, [](OpPassManager &manager, const auto &) {
         manager.addNestedPass<func::FuncOp>(std::make_unique<CapExponents>());
       }}));

  MLIRContext context;
  context.loadDialect<TGraphDialect, func::FuncDialect>();
  std::unique_ptr<Executable> executable = Executable::compile(*buildGraph(context));
  if (!executable)
    return 1;

  std::array<double, 3> values = {0, 1, 1000};
  int64_t length = values.size();
  std::array<TGraphArray, 1> arguments = {{{TGraphFloat64, 1, &length, values.data()}}};
  std::array<TGraphArray, 1> results{};
  runtime::Caller caller;
  if (!caller.call(*executable->getFunction("main"), arguments, results)) {
    llvm::errs() << caller.error << '\n';
    return 1;
  }
  llvm::outs() << "1 + e + e^2 = " << *static_cast<const double *>(results[0].data) << '\n';
  return 0;
}
