// An inner integral or equation has a variable of its own, so its omens are surfaces over the outer
// solver's stretch. Each is watched along its crest, where it is nearest to 0. A fixed place would
// miss a narrow peak, and would take every passing ridge for one.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_CRESTS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_CRESTS_H

#include "Omens.h"

namespace tgraph {

/// As `Copies::enter`, for any op. One that has a range is run at the two ends of that, and along
/// each crest.
void enterAlongCrests(const Omens &omens, Operation *op, Copies &copies, const Variables &variables,
                      Copies::Inspector inspect);

/// Calls `visit` with a place from 0 to 1 at which a pulse of each train in `body` is at its
/// height. `runAt` makes one copy of the body, and `visit` may assign the `variables`.
void visitTrains(const Omens &omens, Block &body, function_ref<Copies(Formula place)> runAt,
                 const Variables &variables, function_ref<void(Formula place)> visit);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_CRESTS_H
