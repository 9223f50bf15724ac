// All that the runtime shares between the threads that call it. `./dev sanitize` runs this file
// under ThreadSanitizer too, so it needs nothing but the runtime.

#include "tgraph/Runtime/Once.h"
#include "tgraph/Runtime/Routines.h"
#include "tgraph/Runtime/Symbols.h"

#include <gtest/gtest.h>

#include <latch>
#include <numeric>
#include <sys/wait.h>
#include <thread>

using namespace std::chrono_literals;
using namespace tgraph::runtime;

static void runTogether(const std::function<void(Context &, int)> &work) {
  constexpr int kThreads = 6;
  std::latch start(kThreads);
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int number = 0; number < kThreads; ++number) {
    threads.emplace_back([&, number] {
      Context context;
      start.arrive_and_wait();
      work(context, number);
    });
  }
}

/// Its argument points to a count of the calls. It fails as often as that starts below 0.
static int32_t countSlowly(Context *context, const Slot *arguments, Slot *results) {
  std::this_thread::sleep_for(20ms);
  results->integer = ++*static_cast<int64_t *>(arguments->pointer);
  if (results->integer <= 0)
    context->fail("ValueError", "not yet");
  return results->integer <= 0;
}

TEST(Threads, DoOneTimeWorkOnce) {
  Once once;
  int64_t calls = -2;
  std::atomic<int> failures = 0;
  Slot argument{.pointer = &calls};
  runTogether([&](Context &context, int) {
    const Slot *results = once.get(context, countSlowly, 1, &argument);
    failures += !results;
    EXPECT_TRUE(results ? results->integer == 1 : context.failure.message == "not yet");
  });
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(failures, 2);
}

TEST(Threads, AForkedChildTakesOverOneTimeWork) {
  static std::latch started(1);
  static std::latch forked(1);
  EntryPoint waitInParent = [](Context *, const Slot *parent, Slot *) {
    if (parent->integer == getpid()) {
      started.count_down();
      forked.wait();
    }
    return 0;
  };
  Once once;
  Slot parent{.integer = getpid()};
  auto get = [&] {
    Context context;
    return once.get(context, waitInParent, 0, &parent);
  };
  std::jthread worker(get);
  started.wait();
  pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(get() == nullptr);
  }
  forked.count_down();
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

static int32_t sumTile(Context *, const Slot *arguments, Slot *results) {
  const auto *first = static_cast<const double *>(arguments[0].pointer);
  results->real = std::accumulate(first, first + arguments[1].integer, 0.0);
  return 0;
}

TEST(Threads, ShareThePoolOfHelpers) {
  struct {
    TileLayout layout{.splitCount = 1, .resultCount = 1, .argumentSlots = 2};
    TileValue values{.rank = 1, .width = sizeof(double), .join = 0};
    TileValue sum{
        .rank = 0, .width = sizeof(double), .join = static_cast<int64_t>(TileJoin::AddF64)};
  } sums;
  auto addUp = [&](Context &context, int number) {
    std::vector<double> values(100'000, number + 1);
    std::array<Slot, 4> arguments = {
        {{100}, {100}, {.pointer = values.data()}, {std::ssize(values)}}};
    for (int call = 0; call < 50; ++call, context.reset()) {
      Slot total{};
      ASSERT_EQ(tgraph_tiles(&context, sumTile, &sums.layout, arguments.data(), &total), 0);
      EXPECT_EQ(total.real, 100'000 * (number + 1));
    }
  };
  // One caller alone is given helpers.
  Context context;
  addUp(context, 0);
  runTogether(addUp);
}

TEST(Threads, ShareTheTablesOfRoutines) {
  runTogether([](Context &context, int number) {
    // A prime length, whose plan has the most parts.
    int64_t length = 101;
    std::vector<double> signal(length, number);
    std::vector<double> real(length / 2 + 1);
    std::vector<double> imaginary(real.size());
    auto view = [](std::vector<double> &own) { return View{own.data(), std::ssize(own), 1, 1, 1}; };
    std::array views = {view(signal), View{&length, 1, 1, 1, 1}, view(real), view(imaginary)};
    int64_t routine = findKernelSet("rfft") - getKernelSets().data();
    ASSERT_EQ(tgraph_routine(&context, routine, F64, views.data()), 0);
    EXPECT_NEAR(real[0], 101 * number, 1e-9);
  });
}

TEST(Threads, DrawAtOnce) {
  runTogether([](Context &context, int number) {
    constexpr int64_t kDraws = 10'000;
    Pcg64 generator(Pcg64::seed(number));
    std::vector<Slot> draws(kDraws);
    Slot rate{.real = 30};
    ParameterRun parameter{&rate, 0, 1};
    int64_t poisson =
        std::ranges::find(kDistributionSignatures, "poisson", &DistributionSignature::name) -
        std::begin(kDistributionSignatures);
    ASSERT_EQ(tgraph_draw(&context, &generator, poisson, &parameter, kDraws, draws.data()), 0);
    auto addCount = [](int64_t total, Slot draw) { return total + draw.integer; };
    EXPECT_NEAR(std::accumulate(draws.begin(), draws.end(), int64_t{0}, addCount), 30 * kDraws,
                3000);
  });
}
