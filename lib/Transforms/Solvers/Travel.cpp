#include "Travel.h"

namespace tgraph {

namespace {
enum Ledger : uint8_t {
  /// How far the element has gone in all.
  Distance,
  /// By how much that may be off.
  Error,
  /// Between its least value and its greatest.
  Span,
  /// The steps that it needed. A burst takes many, however small it is.
  Effort,
};
} // namespace

/// How far the state goes in each step, by way of its turn if it has one.
static Formula measureStrides(const Curves &curves) {
  auto [before, after, c0, c1, c2] = curves;
  Formula change = after - before;
  Formula early = change + c0;
  Formula late = change - c0 - c1 - c2;
  Formula share = clamp(early / (early - late), 0, 1);
  for (int iteration = 0; iteration < 2; ++iteration) {
    Formula slope = early + share * (2 * (c1 - c0) + share * (3 * (c2 - c1) - 4 * share * c2));
    Formula bend = 2 * (c1 - c0) + share * (6 * (c2 - c1) - 12 * share * c2);
    share = clamp(share - slope / bend, 0, 1);
  }
  Formula turn = keepWhere(early * late < 0 & share >= 0,
                           share * (change + (1 - share) * (c0 + share * (c1 + share * c2))));
  return abs(turn) + abs(change - turn);
}

Parts keepLedgers(const Curves &curves, double rtol, Formula atol) {
  Formula after = curves.after;
  auto sofar = [&](Combiner combiner, Formula rows) {
    return rows.with(rows.arrays->cumulate(combiner, rows, 0));
  };
  // A state at rest jitters by its tolerance in each step.
  Formula noise = 3 * (rtol * abs(after) + atol);
  Formula need = lesser(0.5 * sqrt(sqrt(abs(curves.c2) / noise)), 1);
  return {sofar(Combiner::Add, greater(measureStrides(curves) - noise, 0)),
          sofar(Combiner::Add, noise),
          sofar(Combiner::Maximum, after) - sofar(Combiner::Minimum, after) + 20 * noise,
          sofar(Combiner::Add, need)};
}

Formula mayHideBurst(const Samples &ledgers) {
  auto get = [&](Ledger which) {
    return ledgers.map([&](Formula all) { return readRow(all, all.arrays->index(which)); });
  };
  auto getMost = [&](Ledger which) {
    Samples own = get(which);
    return greater(greater(own.first, own.early), greater(own.late, own.last));
  };
  Samples distance = get(Distance);
  Samples effort = get(Effort);
  Formula error = getMost(Error);
  Formula leaps = distance.leapsBeyond(lesser(0.02 * getMost(Distance) + error, getMost(Span)));

  // A change of method changes the effort, but not the distance. An equation may magnify its
  // errors, and then the change over a hair is a sample of them.
  auto shows = [&](auto measure, double steps) {
    return measure(effort) > 4 * effort.getSteepest() + steps &
           measure(distance) > 5 * error + 10 * distance.getSteepest();
  };
  Formula hasOne = shows([](const Samples &u) { return u.getBend(); }, 2);
  Formula hasOneInEachThird = shows([](const Samples &u) { return abs(u.last - u.first); }, 24);

  // The reading may go just past a burst, and come back.
  Formula noise = 5 * error + Samples::kHair * getMost(Distance) + 100 * distance.getSteepest();
  Formula turns = distance.steadied().turnsBeyond(noise) & distance.getBend() > noise;
  return leaps | hasOne | hasOneInEachThird | turns;
}

} // namespace tgraph
