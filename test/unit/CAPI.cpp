#include "tgraph-c/Engine.h"

#include <gtest/gtest.h>

#include <array>
#include <thread>

namespace {
class CApi : public testing::Test {
protected:
  ~CApi() override {
    tgraphExecutableDestroy(executable);
    tgraphContextDestroy(context);
  }

  bool compile(std::string_view source, const std::string &options = "") {
    executable =
        tgraphCompile(context, source.data(), source.size(), ("verify-each " + options).c_str());
    return executable != nullptr;
  }
  /// The error, or nothing.
  std::string call(std::vector<TGraphArray> arguments, size_t resultCount = 1) {
    int status = tgraphCall(context, executable, "main", arguments.data(), arguments.size(),
                            results.data(), resultCount);
    return status == 0 ? "" : tgraphContextError(context);
  }

  TGraphContext *context = tgraphContextCreate();
  TGraphExecutable *executable = nullptr;
  std::array<TGraphArray, 2> results{};
};
} // namespace

static constexpr std::string_view kDouble = R"(
  func.func @main(%x: tensor<2xf64> {tgraph.mutable}) -> tensor<2xf64> {
    %y = tgraph.add %x, %x : tensor<2xf64>
    return %y : tensor<2xf64>
  })";

static double getReal(const TGraphArray &array, int position = 0) {
  return static_cast<const double *>(array.data)[position];
}

TEST_F(CApi, ReportsWhatDoesNotCompile) {
  EXPECT_FALSE(compile("\nfunc.func @main(%x: f64) { tgraph.nothing }"));
  EXPECT_TRUE(std::string(tgraphContextError(context)).starts_with("<source>:2:"));
  EXPECT_FALSE(compile(kDouble, "exclude=nothing"));
  EXPECT_NE(std::string(tgraphContextError(context)).find("unknown tag"), std::string::npos);
  EXPECT_FALSE(compile(kDouble, "colour=red"));
  EXPECT_NE(std::string(tgraphContextError(context)).find("colour"), std::string::npos);
  EXPECT_EQ(call({}), "there is no public function @main on arrays and generators");
}

TEST_F(CApi, ChecksArgumentsAndKeepsEarlierResults) {
  ASSERT_TRUE(compile(kDouble, "exclude=tile"));
  std::array<double, 3> values = {1, 2, 3};
  std::array<int64_t, 4> lengths = {2, 3, -1, INT64_MAX};
  ASSERT_EQ(call({{TGraphFloat64, 1, &lengths[0], values.data()}}), "");
  TGraphArray first = results[0];
  EXPECT_EQ(values[1], 2);

  EXPECT_EQ(call({}), "TypeError: the function takes 1 arguments and gives 1 results");
  EXPECT_EQ(call({{TGraphInt64, 1, &lengths[0], values.data()}}),
            "TypeError: argument #0 must be of float64 and have rank 1");
  EXPECT_EQ(call({{TGraphFloat64, 1, &lengths[0], nullptr}}),
            "ValueError: argument #0 has no data");
  EXPECT_NE(call({{TGraphFloat64, 1, &lengths[1], values.data()}}).find("ValueError"),
            std::string::npos);
  for (int bad : {2, 3})
    EXPECT_EQ(call({{TGraphFloat64, 1, &lengths[bad], values.data()}}),
              "ValueError: argument #0 has a negative extent, or a size that overflows");

  ASSERT_EQ(call({first}), "");
  EXPECT_EQ(getReal(results[0], 1), 8);
}

TEST_F(CApi, DrawsNumPysStream) {
  ASSERT_TRUE(compile(R"(
    func.func @main(%rng: !tgraph.rng) -> (!tgraph.rng, f64) {
      %low = tgraph.constant 0.0 : f64
      %high = tgraph.constant 1.0 : f64
      %next, %draw = tgraph.random "uniform"(%low, %high) from %rng : (f64, f64) -> f64
      return %next, %draw : !tgraph.rng, f64
    })"));
  TGraphRng rng{};
  EXPECT_EQ(call({{TGraphGenerator, 0, nullptr, &rng}}, 2),
            "ValueError: argument #0 has not been seeded");
  rng = tgraphRngSeed(42);
  ASSERT_EQ(call({{TGraphGenerator, 0, nullptr, &rng}}, 2), "");
  EXPECT_EQ(getReal(results[1]), 0.7739560485559633);
  ASSERT_EQ(call({results[0]}, 2), "");
  EXPECT_EQ(getReal(results[1]), 0.4388784397520523);
}

TEST(CApiThreads, CompileAndCallAtOnce) {
  std::array<double, 8> totals{};
  std::vector<std::jthread> threads;
  threads.reserve(totals.size());
  for (double &total : totals)
    threads.emplace_back([&total] {
      TGraphContext *context = tgraphContextCreate();
      for (int round = 0; round < 10; ++round) {
        TGraphExecutable *executable =
            tgraphCompile(context, kDouble.data(), kDouble.size(), "verify-each");
        std::array<double, 2> values = {1, 2};
        int64_t length = 2;
        TGraphArray x = {TGraphFloat64, 1, &length, values.data()};
        if (tgraphCall(context, executable, "main", &x, 1, &x, 1) == 0)
          total += getReal(x, 1);
        tgraphExecutableDestroy(executable);
      }
      tgraphContextDestroy(context);
    });
  threads.clear();
  for (double total : totals)
    EXPECT_EQ(total, 40);
}
