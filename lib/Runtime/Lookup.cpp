// Apart from the functions themselves, so that a library which calls one need not link them all.

#include "Cuda/Symbols.h"
#include "SymbolMap.h"
#include "tgraph/Runtime/Math.h"
#include "tgraph/Runtime/Symbols.h"

namespace tgraph::runtime {

void *lookupSymbol(std::string_view name) {
  static const SymbolMap symbols = {
      TGRAPH_SYMBOL(tgraph_product),
      TGRAPH_SYMBOL(tgraph_allocate),
      TGRAPH_SYMBOL(tgraph_release),
      TGRAPH_SYMBOL(tgraph_move_rows),
      TGRAPH_SYMBOL(tgraph_clone_handle),
      TGRAPH_SYMBOL(tgraph_release_handle),
      TGRAPH_SYMBOL(tgraph_draw),
      TGRAPH_SYMBOL(tgraph_routine),
      TGRAPH_SYMBOL(tgraph_foreign),
      TGRAPH_SYMBOL(tgraph_poll),
      TGRAPH_SYMBOL(tgraph_mark),
      TGRAPH_SYMBOL(tgraph_fail),
      TGRAPH_SYMBOL(tgraph_integer_power),
      TGRAPH_SYMBOL(tgraph_list_create),
      TGRAPH_SYMBOL(tgraph_list_append),
      TGRAPH_SYMBOL(tgraph_list_length),
      TGRAPH_SYMBOL(tgraph_list_get),
      TGRAPH_SYMBOL(tgraph_list_splice),
      TGRAPH_SYMBOL(tgraph_list_take),
      TGRAPH_SYMBOL(tgraph_list_find),
      TGRAPH_SYMBOL(tgraph_check_indices),
      TGRAPH_SYMBOL(tgraph_once),
      TGRAPH_SYMBOL(tgraph_once_bound),
      TGRAPH_SYMBOL(tgraph_once_while_same),
      TGRAPH_SYMBOL(tgraph_tiles),
      TGRAPH_SYMBOL(tgraph_allocate_stacked),
      TGRAPH_SYMBOL(tgraph_cuda_start),
      TGRAPH_SYMBOL(tgraph_cuda_finish),
      TGRAPH_SYMBOL(tgraph_cuda_allocate),
      TGRAPH_SYMBOL(tgraph_cuda_release),
      TGRAPH_SYMBOL(tgraph_cuda_move_rows),
      TGRAPH_SYMBOL(tgraph_cuda_upload),
      TGRAPH_SYMBOL(tgraph_cuda_download),
      TGRAPH_SYMBOL(tgraph_cuda_resident),
      TGRAPH_SYMBOL(tgraph_cuda_argument),
      TGRAPH_SYMBOL(tgraph_cuda_host_argument),
      TGRAPH_SYMBOL(tgraph_cuda_result),
      TGRAPH_SYMBOL(tgraph_cuda_launch),
      TGRAPH_SYMBOL(tgraph_cuda_plan_scatter),
      TGRAPH_SYMBOL(tgraph_cuda_vouch_for_indices),
      TGRAPH_SYMBOL(tgraph_cuda_gemm),
      TGRAPH_SYMBOL(tgraph_cuda_solve),
      TGRAPH_SYMBOL(tgraph_cuda_cholesky),
      TGRAPH_SYMBOL(tgraph_cuda_lu),
      TGRAPH_SYMBOL(tgraph_cuda_convolve),
  };
  auto found = symbols.find(name);
  return found != symbols.end() ? found->second : lookupMathSymbol(name);
}

} // namespace tgraph::runtime
