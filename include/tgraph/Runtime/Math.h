#ifndef TGRAPH_RUNTIME_MATH_H
#define TGRAPH_RUNTIME_MATH_H

#include <cstdint>
#include <string>
#include <string_view>

namespace tgraph::runtime {

/// The instruction sets that have their own maths routines. Each architecture's narrowest is first.
enum class VectorIsa : uint8_t { Sse2, Avx2, Avx512, Neon };

VectorIsa getHostIsa();
unsigned getRegisterBits(VectorIsa isa);

/// The highest total order that an op such as `tgraph.hyp2f1_partial` has.
constexpr int kMaxPartialOrder = 4;

/// One way to call a maths function.
struct MathRoutine {
  std::string symbol;
  /// The width of its floats, which is 64 when there is no routine for 32.
  unsigned bits;
  /// 1 for a scalar routine.
  unsigned lanes;
};

/// Chooses how to evaluate `function` (such as "exp") on `lanes` floats of `bits` bits. For one
/// instruction set every choice rounds alike, so a value does not depend on being vectorised.
MathRoutine selectMathRoutine(std::string_view function, unsigned bits, unsigned lanes,
                              VectorIsa isa);

/// Whether some routine computes `function` on several f64 at once.
bool hasVectorRoutine(std::string_view function);

/// Whether this is the symbol of one of the runtime's scalar functions, such as `tgraph_gamma`.
bool isSpecialFunction(std::string_view symbol);

/// The address of a routine's symbol, or of a C library function. Null if there is none.
void *lookupMathSymbol(std::string_view symbol);

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_MATH_H
