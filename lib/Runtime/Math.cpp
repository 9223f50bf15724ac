#include "tgraph/Runtime/Math.h"

#include "Processor.h"
#include "Special/Symbols.h"
#include "Vector/Kernels.h"

#include <algorithm>
#include <bit>
#include <dlfcn.h>
#include <unordered_map>
#include <utility>

extern "C" double Sleef_exp_u10(double); // NOLINT(readability-identifier-naming)

namespace tgraph::runtime {

/// The functions taken from SLEEF, each with its error bound in tenths of an ulp. Its sinh, cosh,
/// asinh and acosh overflow early.
static const char *getSleefAccuracy(std::string_view function) {
  static const std::unordered_map<std::string_view, const char *> accuracies = {
      {"exp", "u10"},   {"exp2", "u10"},  {"expm1", "u10"}, {"log", "u35"},  {"log2", "u10"},
      {"log10", "u10"}, {"log1p", "u10"}, {"pow", "u10"},   {"sin", "u35"},  {"cos", "u35"},
      {"tan", "u10"},   {"asin", "u10"},  {"acos", "u10"},  {"atan", "u10"}, {"atan2", "u10"},
      {"tanh", "u35"},  {"atanh", "u10"},
  };
  auto found = accuracies.find(function);
  return found == accuracies.end() ? nullptr : found->second;
}

static void *getSpecialFunction(std::string_view symbol) {
  static const SymbolMap functions = [] {
    SymbolMap all;
    for (auto getSymbols :
         {getBesselSymbols, getGammaSymbols, getHalfSymbols, getHypergeometricSymbols,
          getIncompleteSymbols, getNormalSymbols, getPartialSymbols})
      all.merge(getSymbols());
    return all;
  }();
  auto found = functions.find(symbol);
  return found == functions.end() ? nullptr : found->second;
}

bool isSpecialFunction(std::string_view symbol) { return getSpecialFunction(symbol) != nullptr; }

static std::string getOwnSymbol(std::string_view function, unsigned lanes, VectorIsa isa) {
  return "tgraph_" + std::string(function) + "_d" + std::to_string(lanes) + "_" + getIsaName(isa);
}

/// The functions in Vector/, for each instruction set that this processor has.
static void *getOwnFunction(std::string_view symbol) {
  static const auto functions = [] {
    std::unordered_map<std::string, void *> all;
    for (VectorIsa isa : getArchitectureIsas())
      for (const VectorFunction &function : getKernels(std::min(isa, getHostIsa())).functions)
        for (unsigned lanes = 1; void *address : function.byWidth)
          all[getOwnSymbol(function.name, std::exchange(lanes, 2 * lanes), isa)] = address;
    return all;
  }();
  auto found = functions.find(std::string(symbol));
  return found == functions.end() ? nullptr : found->second;
}

static bool isOwnFunction(std::string_view function) {
  const auto &own = getBaselineKernels().functions;
  return std::ranges::find(own, function, &VectorFunction::name) != std::end(own);
}

bool hasVectorRoutine(std::string_view function) {
  return getSleefAccuracy(function) || isOwnFunction(function);
}

MathRoutine selectMathRoutine(std::string_view function, unsigned bits, unsigned lanes,
                              VectorIsa isa) {
  const char *accuracy = getSleefAccuracy(function);
  // SLEEF keeps the f32 functions that it has, which need half the lanes.
  if ((bits == 64 || !accuracy) && isOwnFunction(function)) {
    unsigned width = std::min(std::bit_ceil(lanes), 2 * getRegisterBits(isa) / 64);
    return {getOwnSymbol(function, width, isa), 64, width};
  }
  if (accuracy)
    return selectSleefRoutine(function, accuracy, bits, lanes, isa);
  std::string name(function);
  return {getSpecialFunction("tgraph_" + name) ? "tgraph_" + name : name, 64, 1};
}

void *lookupMathSymbol(std::string_view symbol) {
  if (void *function = getSpecialFunction(symbol))
    return function;
  if (void *function = getOwnFunction(symbol))
    return function;
  // Python loads extensions privately, so SLEEF is not among the global symbols.
  static void *const sleef = [] {
    Dl_info library{};
    dladdr(reinterpret_cast<void *>(&Sleef_exp_u10), &library);
    return dlopen(library.dli_fname, RTLD_LAZY);
  }();
  return dlsym(symbol.starts_with("Sleef_") ? sleef : RTLD_DEFAULT, std::string(symbol).c_str());
}

} // namespace tgraph::runtime
