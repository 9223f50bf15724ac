// Ops that move an array between the host's memory and a GPU's.

#ifndef TGRAPH_DEVICEOPS_TD
#define TGRAPH_DEVICEOPS_TD

include "tgraph/Dialect/TGraphBase.td"

class TGraph_TransferOp<string mnemonic>
    : TGraph_Op<mnemonic, [NoMemoryEffect, AllTypesMatch<["input", "result"]>]> {
  let arguments = (ins TGraph_Tensor:$input);
  let results = (outs TGraph_Tensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def TGraph_UploadOp : TGraph_TransferOp<"upload"> {
  let summary = "The same array on the device (made by lowering)";
  let description = [{
    The phase `place` makes these, for the ops that it marks `tgraph.device`. The copy of a
    constant, a precomputed value or a fixed argument stays on the device between calls. An
    argument that is there already is not copied.

    ```mlir
    // %x: tensor<?xf64> = ...
    %there = tgraph.upload %x : tensor<?xf64>
    ```
  }];
}

def TGraph_DownloadOp : TGraph_TransferOp<"download"> {
  let summary = "The same array on the host (made by lowering)";
  let description = [{
    The host waits here for all the work that it has given the device.

    ```mlir
    // %there: tensor<?xf64> = ...
    %x = tgraph.download %there : tensor<?xf64>
    ```
  }];
}

#endif // TGRAPH_DEVICEOPS_TD
