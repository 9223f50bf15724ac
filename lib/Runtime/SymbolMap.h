#ifndef TGRAPH_LIB_RUNTIME_SYMBOLMAP_H
#define TGRAPH_LIB_RUNTIME_SYMBOLMAP_H

#include <string_view>
#include <unordered_map>

namespace tgraph::runtime {

using SymbolMap = std::unordered_map<std::string_view, void *>;

#define TGRAPH_SYMBOL(function)                                                                    \
  SymbolMap::value_type(#function, reinterpret_cast<void *>(&(function)))

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SYMBOLMAP_H
