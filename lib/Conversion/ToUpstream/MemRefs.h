#ifndef TGRAPH_LIB_CONVERSION_TOUPSTREAM_MEMREFS_H
#define TGRAPH_LIB_CONVERSION_TOUPSTREAM_MEMREFS_H

#include "../Memory.h"

namespace tgraph {

/// Replaces the view by upstream's ops, or just erases it if it is unused.
void convertView(ViewOp view);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOUPSTREAM_MEMREFS_H
