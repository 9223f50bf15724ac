"""Names of processors of this machine's architecture."""

import platform

IS_ARM = platform.machine() == "aarch64"
OLDEST = "cortex-a53" if IS_ARM else "x86-64"
# Between them, they have every instruction set that the host has. Arm has only one.
ENDS = ["host"] if IS_ARM else ["host", OLDEST]
ALL = ["host", OLDEST] if IS_ARM else [*ENDS, "x86-64-v3"]
