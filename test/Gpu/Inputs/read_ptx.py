"""Prints the PTX that a lowered module holds."""

import re
import sys

escaped = re.search(r'@tgraph_ptx\("(.*?)\\00"', sys.stdin.read())[1]
print(re.sub(r"\\([0-9A-F]{2})", lambda code: chr(int(code[1], 16)), escaped))
