"""No words for the user stand in the source outside a template."""

import ast
import re
import string

import pytest

from tests.language.catalogue import KEYWORDS, ROOT, templates

SOURCES = sorted((ROOT / "clusterapp").rglob("*.py"))
MARK = "# untranslated"
"""Ends the line of a text that is data, a code or a proper name, or the first line of several."""
_WORDS = re.compile(
    r"(?<![\w\\<:-])(?:[A-Za-z][a-z]+[,:;]? [a-z]+\b|&?[A-Z]&?[a-z]{2,}\b(?![\w(_]))"
)
_KEYS = re.compile(r"(?:(?:Ctrl|Shift|Alt|Meta)\+)+\S*|Esc|Del|Backspace")
"""Qt reads a shortcut in English, and translates it itself."""
_NOT_FOR_USERS = {
    "require",
    "compile",
    "AttributeError",
    "ValueError",
    "TypeError",
    "TypeVar",
    *KEYWORDS,
}


def escaped(source):
    tree, lines = ast.parse(source), source.splitlines()

    def visit(node):
        line = getattr(node, "lineno", 0)
        called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
        if called in KEYWORDS:
            given = node.args[: len(KEYWORDS[called])]
            if not all(isinstance(each, ast.Constant) for each in given):
                yield line, "a template must be a literal"
            for each in (*node.args[len(given) :], *node.keywords):
                yield from visit(each)
        elif isinstance(node, ast.Constant):
            if (
                isinstance(node.value, str)
                and _WORDS.search(node.value)
                and not _KEYS.fullmatch(node.value)
            ):
                span = lines[line - 1 : node.end_lineno]
                yield from [] if any(MARK in each for each in span) else [(line, node.value)]
        elif not (called in _NOT_FOR_USERS or (line and MARK in lines[line - 1])):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
                left = ast.unparse(node.left)
                if re.match(r"""f?['"].*[A-Za-z]{2}|trn?\(""", re.sub(r"\{.*?\}", "", left)):
                    yield line, f"{left} times a condition"
            for name, value in ast.iter_fields(node):
                for child in value if isinstance(value, list) else [value]:
                    is_docstring = isinstance(child, ast.Expr) and isinstance(
                        child.value, ast.Constant
                    )
                    if (
                        isinstance(child, ast.AST)
                        and not is_docstring
                        and name not in ("annotation", "returns")
                    ):
                        yield from visit(child)

    return list(visit(tree))


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_no_text_has_escaped(path):
    assert escaped(path.read_text("utf-8")) == []


@pytest.mark.parametrize(
    "source", ['say("Cancel")', 'say(f"{n} rows left")', 'tr("one") * many', 'tr(f"{n} left")']
)
def test_the_check_finds_escaped_text(source):
    assert escaped(source)


def test_every_value_of_a_template_has_a_name():
    for each in templates():
        for text in [each] if isinstance(each, str) else each:
            names = [name for _, name, _, _ in string.Formatter().parse(text) if name is not None]
            assert all(name.isidentifier() for name in names), text
