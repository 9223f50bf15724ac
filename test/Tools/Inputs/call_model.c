#include "model.h"

#include <stdio.h>

int main(void) {
  model_context *context = model_context_create();
  const double table[] = {0, 1, 2, 3, 4, 5};
  const int64_t shape[] = {2, 3};
  const double *row = NULL;
  int64_t rowShape[1];
  float sine = 0;
  if (model_main(context, table, shape, -1, &row, rowShape, &sine) != 0)
    return 1;
  printf("%d: %.6f %.6f %.6f\n", (int)rowShape[0], row[0], row[2], sine);
  if (model_main(context, table, shape, 2, &row, rowShape, &sine) == 0)
    return 1;
  puts(model_context_error(context));

  model_rng rng = model_rng_seed(42);
  for (int step = 0; step < 2; ++step) {
    double draw = 0;
    if (model_draw(context, rng, &rng, &draw) != 0)
      return 1;
    printf("%.8f\n", draw);
  }
  model_context_destroy(context);
  return 0;
}
