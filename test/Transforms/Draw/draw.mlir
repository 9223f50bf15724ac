// RUN: tgraph-opt %s --tgraph-draw=file=%t.before --tgraph-stabilize --tgraph-draw=file=%t.after -o /dev/null
// RUN: FileCheck %s --check-prefix=BEFORE < %t.before
// RUN: FileCheck %s --check-prefix=AFTER --implicit-check-not=add < %t.after
// RUN: dot -Tsvg %t.after | FileCheck %s --check-prefix=SVG
// RUN: not tgraph-opt %s --tgraph-draw=file=%t.absent/picture 2>&1 | FileCheck %s --check-prefix=PATH

// BEFORE: [[X:n[0-9]+]] [shape=ellipse
// BEFORE: subgraph cluster
// BEFORE: [[ADD:n[0-9]+]] [shape=box, label="add(1, _)\lf64\l"]
// BEFORE: [[X]] -> [[ADD]];
// AFTER:  label="log1p
// SVG:    >σ&quot;]; a &#45;&gt; b &lt;i&gt;&amp;amp;\N\0A\FF</text>
// PATH:   No such file or directory
func.func @main(%x: f64 {tgraph.name = "σ\"]; a -> b <i>&amp;\\N\n\FF"}, %c: i1) -> f64 {
  %one = tgraph.constant 1.0 : f64
  %result = tgraph.ifelse %c -> f64 {
    %sum = tgraph.add %one, %x : f64
    %log = tgraph.log %sum : f64
    tgraph.yield %log : f64
  } else {
    tgraph.yield %x : f64
  }
  return %result : f64
}
