#include "tgraph/Engine/Executable.h"

#include "mlir/Parser/Parser.h"

#include <gtest/gtest.h>

using namespace tgraph;
using runtime::Slot;

static std::unique_ptr<Executable> compile(StringRef source) {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  return Executable::compile(*parseSourceString<ModuleOp>(source, &context), {.verifyEach = true});
}

TEST(Engine, AScalarScanAllocatesNothing) {
  auto executable = compile(R"(
    func.func @main(%n: i64, %start: tensor<f64>) -> tensor<f64> {
      %last, %trace = tgraph.scan %i < %n carries(%x = %start : tensor<f64>) outputs(tensor<?xf64>) {
        %y = tgraph.add %x, %start : tensor<f64>
        tgraph.next carries(%y : tensor<f64>) rows(%y : tensor<f64>)
      }
      %end = tgraph.constant -1 : i64
      %result = tgraph.subtensor %trace[%end] : tensor<?xf64> -> tensor<f64>
      return %result : tensor<f64>
    })");
  runtime::Context context;
  std::array<Slot, 2> arguments = {{{.integer = 10'000'000}, {.real = 0.5}}};
  Slot result{};
  ASSERT_EQ(executable->lookup("main")(&context, arguments.data(), &result), 0);
  EXPECT_EQ(result.real, 5'000'000.5);
  EXPECT_EQ(context.arena.getBlockCount(), 0U);
}

namespace {
/// Adds a reversed vector to itself n times, and fails at the step `bad`.
class VectorLoop : public testing::Test {
protected:
  int32_t call(int64_t steps, int64_t bad) {
    context.reset();
    std::array<Slot, 4> arguments = {
        {{.integer = steps}, {.integer = bad}, {.pointer = start.data()}, {.integer = 3}}};
    return executable->lookup("main")(&context, arguments.data(), results.data());
  }

  std::unique_ptr<Executable> executable = compile(R"(
    func.func @main(%n: i64, %bad: i64, %start: tensor<?xf64>) -> tensor<?xf64> {
      %back = tgraph.constant -1 : i64
      %last = tgraph.scan %i < %n carries(%x = %start : tensor<?xf64>) {
        %flipped = tgraph.subtensor %x[::%back] : tensor<?xf64> -> tensor<?xf64>
        %y = tgraph.add %x, %flipped : tensor<?xf64>
        %fine = tgraph.ne %i, %bad : (i64, i64) -> i1
        %z = tgraph.check %y if %fine else "KeyError" "step {0}"(%i) : tensor<?xf64> -> tensor<?xf64>
        tgraph.next carries(%z : tensor<?xf64>)
      }
      return %last : tensor<?xf64>
    })");
  runtime::Context context;
  std::array<double, 3> start = {1, 2, 5};
  std::array<Slot, 2> results{};
};
} // namespace

TEST_F(VectorLoop, NeedsNoMoreBlocksForMoreSteps) {
  ASSERT_EQ(call(500, -1), 0);
  EXPECT_EQ(context.arena.getBlockCount(), 2U);
}

TEST_F(VectorLoop, FailsWithoutLeakingAndThenWorks) {
  for (int attempt = 0; attempt < 10; ++attempt)
    ASSERT_EQ(call(5, 3), 1);
  EXPECT_EQ(context.failure.exception, "KeyError");
  EXPECT_EQ(context.failure.message, "step 3");
  EXPECT_EQ(context.arena.getBlockCount(), 2U);
  ASSERT_EQ(call(2, 3), 0);
  EXPECT_EQ(static_cast<double *>(results[0].pointer)[1], 8);
  EXPECT_EQ(start[1], 2);
}
