// Each file lists the functions that it has for compiled code, with SciPy's values at poles and
// infinities.

#ifndef TGRAPH_LIB_RUNTIME_SPECIAL_SYMBOLS_H
#define TGRAPH_LIB_RUNTIME_SPECIAL_SYMBOLS_H

#include "../SymbolMap.h"

namespace tgraph::runtime {

SymbolMap getBesselSymbols();
SymbolMap getGammaSymbols();
SymbolMap getHalfSymbols();
SymbolMap getHypergeometricSymbols();
SymbolMap getIncompleteSymbols();
SymbolMap getNormalSymbols();
SymbolMap getPartialSymbols();

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPECIAL_SYMBOLS_H
