// The values that compiled code takes and gives, and the context that a call runs in.

#ifndef TGRAPH_C_RUNTIME_H
#define TGRAPH_C_RUNTIME_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TGRAPH_API __attribute__((visibility("default")))

typedef enum { // NOLINT(performance-enum-size): C has no sized enums.
  TGraphBool,
  TGraphInt8,
  TGraphInt16,
  TGraphInt32,
  TGraphInt64,
  TGraphUInt8,
  TGraphUInt16,
  TGraphUInt32,
  TGraphUInt64,
  TGraphFloat32,
  TGraphFloat64,
  /// The one element is a `TGraphRng`.
  TGraphGenerator,
} TGraphElement;

/// Elements in C order, without gaps. A scalar has rank 0, and needs no shape.
typedef struct {
  TGraphElement element;
  int32_t rank;
  const int64_t *shape;
  const void *data;
} TGraphArray;

/// The state of NumPy's default generator. It is a plain value.
typedef struct {
  uint64_t words[5];
} TGraphRng;

/// As `numpy.random.default_rng(seed)`.
TGRAPH_API TGraphRng tgraphRngSeed(uint64_t seed);

/// Owns the memory of calls and of their results. Each thread needs its own.
typedef struct TGraphContext TGraphContext;

/// Null if there is no memory.
TGRAPH_API TGraphContext *tgraphContextCreate(void);
TGRAPH_API void tgraphContextDestroy(TGraphContext *context);

/// Why the last thing that failed with this context did so. It lasts until the next failure.
TGRAPH_API const char *tgraphContextError(const TGraphContext *context);

#ifdef __cplusplus
}
#endif

#endif // TGRAPH_C_RUNTIME_H
