#include "tgraph/Dialect/TGraphOps.h"

#include <gtest/gtest.h>

using namespace tgraph;

// The dialect links no runtime, so nothing else keeps the two lists alike.
TEST(Routines, EverySignatureHasKernelsThatTakeItsArrays) {
  ASSERT_EQ(RoutineOp::getSignatures().size(), runtime::getKernelSets().size());
  for (const CoreSignature &signature : RoutineOp::getSignatures()) {
    SCOPED_TRACE(signature.name.str());
    const runtime::KernelSet *set = runtime::findKernelSet(signature.name);
    ASSERT_NE(set, nullptr);
    auto extents =
        llvm::count_if(signature.operands, [](auto &operand) { return operand.isExtent(); });
    EXPECT_EQ(set->kernels.viewCount, signature.operands.size() - extents +
                                          signature.results.size() -
                                          (signature.updatedOperand >= 0));
    using enum CoreSignature::Domain;
    for (auto element : llvm::enum_seq_inclusive(runtime::F32, runtime::U8,
                                                 llvm::force_iteration_on_noniterable_enum)) {
      bool isAllowed = signature.domain == Any ||
                       (signature.domain == Wide && element <= runtime::U64) ||
                       (signature.domain == Floats && element <= runtime::F64) ||
                       (signature.domain == Integers && element == runtime::I64);
      EXPECT_TRUE(!isAllowed || set->kernels.byElement[element]) << "element " << int{element};
    }
  }
}
