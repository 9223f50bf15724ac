// What the host works out about indices: their range, and their order for a scatter.

#include "Calls.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace tgraph::runtime {
using namespace cuda;

/// Equal indices keep their order.
static std::vector<int64_t> sortPositions(const std::vector<int64_t> &indices, int64_t extent) {
  std::vector<int64_t> order(indices.size());
  if (extent / 8 > std::ssize(indices)) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t at) { return std::pair(indices[at], at); });
    return order;
  }
  std::vector<int64_t> next(extent);
  for (int64_t index : indices)
    ++next[index];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), int64_t{0});
  for (int64_t position = 0; position < std::ssize(indices); ++position)
    order[next[indices[position]]++] = position;
  return order;
}

template <typename Signed>
static std::vector<int64_t> fetchAs(Session &session, const IndexArray &indices) {
  std::vector<Signed> stored(indices.count);
  session.download(stored.data(), indices.data, indices.count * sizeof(Signed));
  std::vector<int64_t> wide(indices.count);
  std::ranges::transform(stored, wide.begin(), [&](Signed index) -> int64_t {
    return indices.isUnsigned ? static_cast<int64_t>(std::make_unsigned_t<Signed>(index)) : index;
  });
  return wide;
}

static std::vector<int64_t> fetch(Session &session, const IndexArray &indices) {
  static constexpr std::array kByWidth = {fetchAs<int8_t>, fetchAs<int16_t>, fetchAs<int32_t>,
                                          fetchAs<int64_t>};
  return kByWidth[std::countr_zero(static_cast<uint64_t>(indices.width))](session, indices);
}

int32_t tgraph_cuda_vouch_for_indices(Context *context, const IndexArray *indices, int64_t extent,
                                      int64_t *areInRange) {
  *areInRange = 0;
  return runGuarded(context, [&](Session &session) {
    Mirror *mirror = session.findMirror(indices->data);
    if (!mirror)
      return;
    std::scoped_lock locked(mirror->lock);
    if (!mirror->leastExtent) {
      uint64_t least = 0;
      for (int64_t index : fetch(session, *indices))
        least = std::max(least, static_cast<uint64_t>(index < 0 ? ~index : index) + 1);
      mirror->leastExtent = least;
    }
    *areInRange = std::cmp_less_equal(*mirror->leastExtent, extent);
  });
}

static ScatterPlan makePlan(Session &session, const IndexArray &onDevice, int64_t extent) {
  int64_t count = onDevice.count;
  std::vector<int64_t> indices = fetch(session, onDevice);
  for (int64_t &index : indices)
    index += index < 0 ? extent : 0;
  std::vector<int64_t> order = sortPositions(indices, extent);

  std::vector<int64_t> runStarts, keyStarts, keys;
  for (int64_t first = 0, end = 0; first < count; first = end) {
    keys.push_back(indices[order[first]]);
    keyStarts.push_back(std::ssize(runStarts));
    while (end < count && indices[order[end]] == keys.back())
      ++end;
    // One thread adds up a run, and then one thread the runs of a key.
    int64_t length = std::max<int64_t>(16, std::llround(std::sqrt(end - first)));
    for (int64_t start = first; start < end; start += length)
      runStarts.push_back(start);
  }
  ScatterPlan plan{};
  plan.runCount = std::ssize(runStarts);
  plan.keyCount = std::ssize(keys);
  runStarts.push_back(count);
  keyStarts.push_back(plan.runCount);

  for (const std::vector<int64_t> *array : {&runStarts, &keyStarts, &keys})
    order.insert(order.end(), array->begin(), array->end());
  plan.order =
      static_cast<int64_t *>(session.uploadNew(order.data(), order.size() * sizeof(int64_t)));
  plan.runStarts = plan.order + count;
  plan.keyStarts = plan.runStarts + runStarts.size();
  plan.keys = plan.keyStarts + keyStarts.size();
  return plan;
}

int32_t tgraph_cuda_plan_scatter(Context *context, const IndexArray *indices, int64_t extent,
                                 ScatterPlan *plan) {
  return runGuarded(context, [&](Session &session) {
    Mirror *mirror = session.findMirror(indices->data);
    if (!mirror) {
      *plan = makePlan(session, *indices, extent);
      return;
    }
    // A loop over the slices of a large array would otherwise keep a plan for each.
    constexpr size_t kMaxKeptPlans = 64;
    std::scoped_lock locked(mirror->lock);
    std::tuple key(indices->data, indices->count, extent);
    auto known = mirror->plans.find(key);
    *plan =
        known != mirror->plans.end() ? known->second.first : makePlan(session, *indices, extent);
    if (known == mirror->plans.end() && mirror->plans.size() < kMaxKeptPlans)
      mirror->plans.try_emplace(key, *plan, session.detach(plan->order));
  });
}

} // namespace tgraph::runtime
