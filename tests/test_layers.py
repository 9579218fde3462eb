"""What import-linter cannot say: an allow-list for the trusted code."""

import ast
import sys
from pathlib import Path

import proofs.kernel


def test_the_kernel_imports_only_itself_flint_and_the_standard_library():
    imported = set()
    for source in Path(proofs.kernel.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(source.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module)
    outside = {name.partition(".")[0] for name in imported if not name.startswith("proofs.kernel")}
    assert outside - sys.stdlib_module_names == {"flint"}
