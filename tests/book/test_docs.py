import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
SEVERITIES = {"serious", "warning", "note"}


def codes_in(source):
    """The first argument of Finding(...), and of any helper that takes a code and then a severity."""
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and len(call.args) > 2 and isinstance(call.args[0], ast.Constant):
            second = {node.value for node in ast.walk(call.args[1]) if isinstance(node, ast.Constant)}
            if second & SEVERITIES or getattr(call.func, "id", "") == "Finding":
                yield call.args[0].value


def test_the_manual_lists_every_finding_code_and_no_other():
    sources = [path.read_text(encoding="utf-8") for path in (ROOT / "claimdash").rglob("*.py")]
    manual = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)
    assert sorted(listed) == sorted({code for source in sources for code in codes_in(source)})
