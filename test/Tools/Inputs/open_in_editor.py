"""open_in_editor.py FILE: prints what an editor sends to open the file, and then to empty it."""

import json
import sys
from pathlib import Path

document = {"uri": "file:///opened.mlir", "version": 1}
opened = document | {"languageId": "mlir", "text": Path(sys.argv[1]).read_text()}
for message in [
    {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
    {"method": "textDocument/didOpen", "params": {"textDocument": opened}},
    {
        "method": "textDocument/didChange",
        "params": {"textDocument": document, "contentChanges": [{"text": ""}]},
    },
    {"id": 1, "method": "shutdown"},
    {"method": "exit"},
]:
    text = json.dumps({"jsonrpc": "2.0", **message})
    print(f"Content-Length: {len(text)}\r\n\r\n{text}", end="")
