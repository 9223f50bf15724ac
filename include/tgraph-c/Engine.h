// Compiling tgraph IR and calling it, from C. Link `TGraph::C`.

#ifndef TGRAPH_C_ENGINE_H
#define TGRAPH_C_ENGINE_H

#include "tgraph-c/Runtime.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Machine code. Several threads may call it at once.
typedef struct TGraphExecutable TGraphExecutable;

/// `source` is a module as text or bytecode. `options` is null, or those of `--tgraph-pipeline`,
/// such as "exclude=tile cpu=x86-64-v3". Returns null on failure.
TGRAPH_API TGraphExecutable *tgraphCompile(TGraphContext *context, const char *source,
                                           size_t length, const char *options);
TGRAPH_API void tgraphExecutableDestroy(TGraphExecutable *executable);

/// Returns 0, or 1 on failure. The arguments are only read. `context` owns what the results point
/// to until its next successful call returns, so they may be that call's arguments.
TGRAPH_API int tgraphCall(TGraphContext *context, const TGraphExecutable *executable,
                          const char *function, const TGraphArray *arguments, size_t argumentCount,
                          TGraphArray *results, size_t resultCount);

#ifdef __cplusplus
}
#endif

#endif // TGRAPH_C_ENGINE_H
