// Sorting and searching. As in NumPy, NaN comes after every number.

#ifndef TGRAPH_ORDEROPS_TD
#define TGRAPH_ORDEROPS_TD

include "tgraph/Dialect/Routines.td"

def TGraph_SortOp : TGraph_CoreOpBase<"sort", TGraph_SortRoutine> {
  let summary = "The elements in ascending order";
  let details = [{
    NaN comes last.

    ```mlir
    // %x: tensor<3xf64> = [2, nan, 1]
    %y = tgraph.sort %x : (tensor<3xf64>) -> tensor<3xf64>
    // %y: tensor<3xf64> = [1, 2, nan]
    ```
  }];
}

def TGraph_ArgSortRowsOp : TGraph_CoreOpBase<"argsort_rows", TGraph_ArgsortRowsRoutine> {
  let summary = "The order that sorts the rows of a matrix";
  let details = [{
    Rows compare as words do in a dictionary, and equal rows keep their order.

    ```mlir
    // %m: tensor<3x2xi64> = [[2, 0], [1, 5], [1, 3]]
    %order = tgraph.argsort_rows %m : (tensor<3x2xi64>) -> tensor<3xi64>
    // %order: tensor<3xi64> = [2, 1, 0]
    ```
  }];
}

def TGraph_ArgMaxOp : TGraph_CoreOpBase<"argmax", TGraph_ArgmaxRoutine> {
  let summary = "The position of the first largest element, or of the first NaN";
  let details = [{
    Raises `ValueError` if there are no elements.

    ```mlir
    // %x: tensor<3xf64> = [1, 3, 3]
    %position = tgraph.argmax %x : (tensor<3xf64>) -> i64
    // %position: i64 = 1
    ```
  }];
}

def TGraph_SearchSortedOp : TGraph_CoreOpBase<"search_sorted",
    TGraph_Signature<"",
      [TGraph_Data<"sorted", ["N"]>, TGraph_Data<"keys", ["K"]>],
      [TGraph_Indices<"positions", ["K"]>], "Any">,
    (ins UnitAttr:$right), "(`right` $right^)?"> {
  let summary = "Where each key would go in a sorted vector";
  let details = [{
    A key goes before the elements that equal it, or after them with `right`.

    ```mlir
    // %x: tensor<3xf64> = [1, 2, 3]
    // %keys: tensor<2xf64> = [2, 9]
    %positions = tgraph.search_sorted %x, %keys right
        : (tensor<3xf64>, tensor<2xf64>) -> tensor<2xi64>
    // %positions: tensor<2xi64> = [2, 3]
    ```
  }];
}

def TGraph_RepeatPositionsOp : TGraph_CoreOpBase<"repeat_positions", TGraph_RepeatPositionsRoutine> {
  let summary = "Each position of a vector, as often as the vector says";
  let details = [{
    Raises `ValueError` if a count is negative, or if `total` is not their sum.

    ```mlir
    // %counts: tensor<3xi64> = [2, 0, 1]
    // %total: i64 = 3
    %positions = tgraph.repeat_positions %counts, %total : (tensor<3xi64>, i64) -> tensor<?xi64>
    // %positions: tensor<?xi64> = [0, 0, 2]
    ```
  }];
}

#endif // TGRAPH_ORDEROPS_TD
