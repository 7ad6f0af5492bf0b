"""Runs the tests against the pseudo-language: `CLUSTERAPP_LANGUAGE=pseudo make test`.

The program sees only the pseudo-language, so code that decides on English wording fails. The tests
stay in English: each value that one of them gets from a call or an attribute is translated back.
"""

import ast
import builtins
import os
import re
import sys
from pathlib import Path

import pytest
from _pytest.assertion import rewrite

from tests.language.catalogue import PSEUDO_LETTER, ROOT, english, write_pseudo_language


def in_english(value):
    """The same object, unless it has pseudo-language in it."""
    if isinstance(value, str) and PSEUDO_LETTER.search(value):
        plain = str.__new__(type(value), english(value))
        getattr(plain, "__dict__", {}).update(getattr(value, "__dict__", {}))
        return plain
    if type(value) is bytes and b"\xe1" in value:
        return english(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if type(value) in (list, tuple, set, dict) and len(value) < 2000:
        items = list(value.items() if isinstance(value, dict) else value)
        plain = list(map(in_english, items))
        if any(new is not old for new, old in zip(plain, items, strict=True)):
            return type(value)(plain)
    return value


class _Translate(ast.NodeTransformer):
    def visit_Call(self, node):
        self.generic_visit(node)
        return self._wrapped(node)

    def visit_Attribute(self, node):
        self.generic_visit(node)
        return self._wrapped(node) if isinstance(node.ctx, ast.Load) else node

    def _wrapped(self, node):
        call = ast.Call(ast.Name("in_english", ast.Load()), [node], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))


def install(folder):
    write_pseudo_language(path := Path(folder) / "pseudo.mo")
    os.environ["CLUSTERAPP_LANGUAGE"] = str(path)
    builtins.in_english = in_english
    rewrite_asserts, raises = rewrite.rewrite_asserts, pytest.raises

    def translating(tree, source, path=None, config=None):
        if "language" not in Path(path).parts[-2:]:
            _Translate().visit(tree)
        rewrite_asserts(tree, source, path, config)

    def raises_in_english(expected, *, match=""):
        return raises(expected, check=lambda error: bool(re.search(match, english(str(error)))))

    rewrite.rewrite_asserts, pytest.raises = translating, raises_in_english
    # Compiled tests of one language must not serve the other.
    sys.dont_write_bytecode, rewrite._read_pyc = True, lambda *_: None
    helpers = (ROOT / "tests").glob("[!l]*/[!_]*.py")
    pytest.register_assert_rewrite(*(f"tests.{each.parent.name}.{each.stem}" for each in helpers))
