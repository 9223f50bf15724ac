// Which ops the device has code for.

#ifndef TGRAPH_LIB_ANALYSIS_DEVICE_CODE_H
#define TGRAPH_LIB_ANALYSIS_DEVICE_CODE_H

#include "Members.h"

namespace tgraph {

/// An op on scalars alone is always the host's.
bool touchesTensors(Operation *op);

/// For a scan, this means that each thread can run the whole loop for one element of its tensors.
bool hasDeviceCode(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_DEVICE_CODE_H
