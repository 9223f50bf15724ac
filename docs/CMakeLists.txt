# The reference pages. `./dev docs` copies them here, and a test checks that it has been run.

function(tgraph_reference page source)
  set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/include/tgraph/${source})
  mlir_tablegen(${page} ${ARGN})
  set(TABLEGEN_OUTPUT ${TABLEGEN_OUTPUT} PARENT_SCOPE)
endfunction()

tgraph_reference(ops.md Dialect/TGraphOps.td -gen-dialect-doc)
tgraph_reference(passes.md Passes.td -gen-pass-doc)
add_custom_target(TGraphReference ALL DEPENDS ${TABLEGEN_OUTPUT})
