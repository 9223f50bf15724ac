// Compiles a module through the C API, and feeds a result back in as an argument.

#include "tgraph-c/Engine.h"

#include <stdio.h>
#include <string.h>

static const char source[] = "func.func @square(%x: tensor<?xf64>) -> tensor<?xf64> {\n"
                             "  %y = tgraph.mul %x, %x : tensor<?xf64>\n"
                             "  return %y : tensor<?xf64>\n"
                             "}\n";

int main(void) {
  TGraphContext *context = tgraphContextCreate();
  TGraphExecutable *executable = tgraphCompile(context, source, strlen(source), NULL);
  int status = executable == NULL;

  const double values[] = {1, 2, 3};
  const int64_t shape[] = {3};
  TGraphArray x = {TGraphFloat64, 1, shape, values};
  for (int step = 0; step < 3 && status == 0; ++step)
    status = tgraphCall(context, executable, "square", &x, 1, &x, 1);

  if (status == 0)
    printf("3^8 = %g\n", ((const double *)x.data)[2]);
  else
    fprintf(stderr, "%s\n", tgraphContextError(context));
  tgraphExecutableDestroy(executable);
  tgraphContextDestroy(context);
  return status;
}
