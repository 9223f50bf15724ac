// What compiled code calls. A function that can fail records why in the context, and returns null
// or a non-zero status.

#ifndef TGRAPH_RUNTIME_SYMBOLS_H
#define TGRAPH_RUNTIME_SYMBOLS_H

#include "tgraph/Runtime/List.h"
#include "tgraph/Runtime/Once.h"
#include "tgraph/Runtime/Random.h"
#include "tgraph/Runtime/Routines.h"
#include "tgraph/Runtime/Tiles.h"

namespace tgraph::runtime {

extern "C" {

/// `a * b` for sizes, where -1 stands for a product that overflowed.
int64_t tgraph_product(int64_t a, int64_t b);

/// Allocates `count * size` bytes.
void *tgraph_allocate(Context *context, int64_t count, int64_t size);
void tgraph_release(Context *context, void *data);

/// Moves the rows of `data` from `first` up to `end` to a new block with room for `rows`.
void *tgraph_move_rows(Context *context, void *data, int64_t first, int64_t end, int64_t rows,
                       int64_t rowBytes);

Handle *tgraph_clone_handle(Context *context, Handle *handle);
void tgraph_release_handle(Context *context, Handle *handle);

/// Fills `out` with `count` draws from the distribution at that index of `kDistributionSignatures`.
int32_t tgraph_draw(Context *context, Handle *generator, int64_t distribution,
                    const ParameterRun *parameters, int64_t count, Slot *out);

/// Runs one kernel of the routine at that index of `getKernelSets`.
int32_t tgraph_routine(Context *context, int64_t routine, int64_t element, const View *views);

/// The arguments are those of `List`'s constructor.
Handle *tgraph_list_create(Context *context, int64_t rank, int64_t width, int64_t isFloat);
int32_t tgraph_list_append(Context *context, List *list, const Slot *item);
void tgraph_list_length(Context *context, const List *list, Slot *length);
/// Gives a copy that the context owns. `position` is in range.
int32_t tgraph_list_get(Context *context, const List *list, int64_t position, Slot *item);
/// `list[start:stop] = inserted`, for bounds that are in range and in order.
int32_t tgraph_list_splice(Context *context, List *list, int64_t start, int64_t stop,
                           const List *inserted);
/// `list[:] = [list[k] for k in positions]`.
int32_t tgraph_list_take(Context *context, List *list, const int64_t *positions, int64_t count);
/// Gives the first position of the item, or the length, and then how often it occurs.
int32_t tgraph_list_find(Context *context, const List *list, const Slot *item, Slot *found);

int32_t tgraph_foreign(Context *context, int64_t id, const Slot *operands, Slot *results);

int32_t tgraph_poll(Context *context);

/// Starts a part of a profile. `Stopwatch::Part` describes the label.
void tgraph_mark(Context *context, const char *label);

/// Fails unless NumPy would take each index for an axis of this extent.
int32_t tgraph_check_indices(Context *context, const int64_t *indices, int64_t count,
                             int64_t extent);

const Slot *tgraph_once(Context *context, Once *once, EntryPoint body, int64_t slotCount);
const Slot *tgraph_once_bound(Context *context, EntryPoint body, int64_t slotCount,
                              const Slot *arguments);
const Slot *tgraph_once_while_same(Context *context, Once *once, EntryPoint body, int64_t slotCount,
                                   const Slot *arguments, const int64_t *layout);

/// `arguments` starts with the rows of a tile and of a task, and then has those of `body`.
int32_t tgraph_tiles(Context *context, EntryPoint body, const TileLayout *layout,
                     const Slot *arguments, Slot *results);

/// Memory for a stacked result of a tile. Until the body writes them, that result's first two slots
/// offer its place in the whole and the size of that place, or a null pointer.
void *tgraph_allocate_stacked(Context *context, const Slot *offer, int64_t bytes);

/// `site` is an exception name, a message and the number of one of `places`, each ending in NUL.
/// `{0}` and `{1}` in the message stand for the two numbers, and `{{` for a brace. Without an
/// exception name, this adds the place to a failure that the runtime has already recorded.
void tgraph_fail(Context *context, const char *site, const char *places, int64_t first,
                 int64_t second);

/// Wraps on overflow, so it serves every integer type.
uint64_t tgraph_integer_power(uint64_t base, uint64_t exponent);
}

/// The address of a function above, or of a maths routine. Null if there is none.
void *lookupSymbol(std::string_view name);

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_SYMBOLS_H
