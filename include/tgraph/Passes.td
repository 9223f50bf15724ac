// Every pass, for the reference page.

include "tgraph/Conversion/Passes.td"
include "tgraph/Transforms/Passes.td"
