#ifndef TGRAPH_LISTOPS_TD
#define TGRAPH_LISTOPS_TD

include "tgraph/Dialect/TGraphBase.td"

class TGraph_ListOp<string mnemonic, list<Trait> traits = []>
    : TGraph_Op<"list." # mnemonic, traits # [NoMemoryEffect]>;

def TGraph_ListMakeOp : TGraph_ListOp<"make", [AlwaysSpeculatable]> {
  let summary = "A list of the given items";
  let description = [{
    The items have the rank and the element type of the list's item type.

    ```mlir
    // %a: f64 = 5
    // %b: f64 = 7
    %list = tgraph.list.make(%a, %b) : (f64, f64) -> !tgraph.list<f64>
    %length = tgraph.list.length %list : !tgraph.list<f64>
    // %length: i64 = 2
    ```
  }];
  let arguments = (ins Variadic<TGraph_Value>:$items);
  let results = (outs TGraph_List:$result);
  let assemblyFormat = "`(` $items `)` attr-dict `:` functional-type($items, $result)";
  let hasVerifier = 1;
}

def TGraph_ListLengthOp : TGraph_ListOp<"length", [AlwaysSpeculatable]> {
  let summary = "The number of items";
  let description = [{
    ```mlir
    // %a: f64 = 5
    // %b: f64 = 7
    %list = tgraph.list.make(%a, %b) : (f64, f64) -> !tgraph.list<f64>
    %length = tgraph.list.length %list : !tgraph.list<f64>
    // %length: i64 = 2
    ```
  }];
  let arguments = (ins TGraph_List:$list);
  let results = (outs I64:$result);
  let assemblyFormat = "$list attr-dict `:` qualified(type($list))";
}

def TGraph_ListGetOp : TGraph_ListOp<"get"> {
  let summary = "One item";
  let description = [{
    A negative index counts from the end; one out of range raises `IndexError`.

    ```mlir
    // %a: f64 = 5
    // %b: f64 = 7
    // %i: i64 = -1
    %list = tgraph.list.make(%a, %b) : (f64, f64) -> !tgraph.list<f64>
    %item = tgraph.list.get %list[%i] : !tgraph.list<f64> -> f64
    // %item: f64 = 7
    ```
  }];
  let arguments = (ins TGraph_List:$list, I64:$index);
  let results = (outs TGraph_Value:$result);
  let assemblyFormat = "$list `[` $index `]` attr-dict `:` qualified(type($list)) `->` type($result)";
  let hasVerifier = 1;
}

def TGraph_ListSpliceOp : TGraph_ListOp<"splice", [AlwaysSpeculatable,
    AllTypesMatch<["list", "inserted", "result"]>]> {
  let summary = "The list after Python's `list[start:stop] = inserted`";
  let description = [{
    This appends, extends, inserts and removes.

    ```mlir
    // %a: f64 = 5
    // %b: f64 = 7
    // %end: i64 = 2
    %list = tgraph.list.make(%a, %b) : (f64, f64) -> !tgraph.list<f64>
    %twice = tgraph.list.splice %list[%end:%end] = %list : !tgraph.list<f64>
    %length = tgraph.list.length %twice : !tgraph.list<f64>
    // %length: i64 = 4
    ```
  }];
  let arguments = (ins TGraph_List:$list, I64:$start, I64:$stop, TGraph_List:$inserted);
  let results = (outs TGraph_List:$result);
  let assemblyFormat = [{
    $list `[` $start `` `:` `` $stop `]` `=` $inserted attr-dict `:` qualified(type($list))
  }];
}

def TGraph_ListTakeOp : TGraph_ListOp<"take", [AllTypesMatch<["list", "result"]>]> {
  let summary = "The items at some positions";
  let description = [{
    This slices and reverses. A position out of range raises `IndexError`.

    ```mlir
    // %a: f64 = 5
    // %b: f64 = 7
    // %at: tensor<3xi64> = [1, 1, 0]
    %list = tgraph.list.make(%a, %b) : (f64, f64) -> !tgraph.list<f64>
    %taken = tgraph.list.take %list[%at] : !tgraph.list<f64>, tensor<3xi64>
    %length = tgraph.list.length %taken : !tgraph.list<f64>
    // %length: i64 = 3
    ```
  }];
  let arguments = (ins TGraph_List:$list, 1DTensorOf<[I64]>:$positions);
  let results = (outs TGraph_List:$result);
  let assemblyFormat = [{
    $list `[` $positions `]` attr-dict `:` qualified(type($list)) `,` type($positions)
  }];
}

def TGraph_ListFindOp : TGraph_ListOp<"find"> {
  let summary = "Where an item first occurs, and how often";
  let description = [{
    `first` is the list's length if the item is not there. NaN equals NaN.

    ```mlir
    // %a: f64 = 5
    // %b: f64 = 7
    %list = tgraph.list.make(%a, %b) : (f64, f64) -> !tgraph.list<f64>
    %first, %count = tgraph.list.find %b in %list : f64, !tgraph.list<f64>
    // %first: i64 = 1
    // %count: i64 = 1
    ```
  }];
  let arguments = (ins TGraph_List:$list, TGraph_Value:$item);
  let results = (outs I64:$first, I64:$count);
  let assemblyFormat = "$item `in` $list attr-dict `:` type($item) `,` qualified(type($list))";
  let hasVerifier = 1;
}

#endif // TGRAPH_LISTOPS_TD
