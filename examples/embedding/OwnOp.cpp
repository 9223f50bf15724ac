// Adds an op of another dialect, with its lowering, and compiles it among tgraph's own.

#include "tgraph/Dialect/Lowering.h"
#include "tgraph/Engine/Executable.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"

using namespace tgraph;

namespace {
/// The largest element so far, at each position of a vector. A larger project would use ODS.
struct RunningMaxOp
    : Op<RunningMaxOp, OpTrait::OneOperand, OpTrait::OneResult, OpTrait::OneTypedResult<Type>::Impl,
         MemoryEffectOpInterface::Trait, LowerableOp::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(RunningMaxOp)
  using Op::Op;

  static StringRef getOperationName() { return "example.running_max"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> & /*none*/) {}

  void lower(Lowering &lowering) {
    Value length = lowering.getExtent(getOperand(), 0);
    Value input = lowering.getMemRef(getOperand());
    Value output = lowering.allocate(getResult(), length);

    ImplicitLocOpBuilder builder(getLoc(), lowering.getBuilder());
    Value zero = arith::ConstantIndexOp::create(builder, 0);
    Value one = arith::ConstantIndexOp::create(builder, 1);
    Value end = arith::IndexCastOp::create(builder, builder.getIndexType(), length);
    Value lowest = arith::ConstantOp::create(builder, builder.getF64FloatAttr(-INFINITY));
    scf::ForOp::create(builder, zero, end, one, lowest,
                       [&](OpBuilder &body, Location at, Value i, ValueRange soFar) {
                         Value element = memref::LoadOp::create(body, at, input, i);
                         Value largest = arith::MaximumFOp::create(body, at, soFar[0], element);
                         memref::StoreOp::create(body, at, largest, output, i);
                         scf::YieldOp::create(body, at, largest);
                       });
  }
};

struct ExampleDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExampleDialect)

  static StringRef getDialectNamespace() { return "example"; }
  explicit ExampleDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<ExampleDialect>()) {
    addOperations<RunningMaxOp>();
  }
};
} // namespace

static constexpr StringLiteral kSource = R"mlir(
func.func @main(%prices: tensor<?xf64>) -> f64 {
  %peaks = "example.running_max"(%prices) : (tensor<?xf64>) -> tensor<?xf64>
  %falls = tgraph.sub %peaks, %prices : tensor<?xf64>
  %largest = tgraph.reduce %falls <maximum over [0]> : tensor<?xf64> -> f64
  return %largest : f64
})mlir";

int main() {
  DialectRegistry registry;
  registerDialects(registry);
  registry.insert<ExampleDialect>();
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceString<ModuleOp>(kSource, &context);
  std::unique_ptr<Executable> executable = module ? Executable::compile(*module) : nullptr;
  if (!executable)
    return 1;

  std::array<double, 5> prices = {3, 9, 4, 2, 10};
  int64_t length = prices.size();
  std::array<TGraphArray, 1> arguments = {{{TGraphFloat64, 1, &length, prices.data()}}};
  std::array<TGraphArray, 1> results{};
  runtime::Caller caller;
  if (!caller.call(*executable->getFunction("main"), arguments, results)) {
    llvm::errs() << caller.error << '\n';
    return 1;
  }
  llvm::outs() << "the largest fall is " << *static_cast<const double *>(results[0].data) << '\n';
  return 0;
}
