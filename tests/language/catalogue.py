"""Every template of the program, and a pseudo-language made from them."""

import re
import tomllib
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.mofile import write_mo

ROOT = Path(__file__).parents[2]
KEYWORDS = {"tr": (1,), "trn": (1, 2), "template": (1,), "templates": (1, 2), "term": (1,)}
_LETTERS, _DOTTED = "abdehiklmnorstuvwyABDEHIKLMNORSTUVWY", "ạḅḍẹḥịḳḷṃṇọṛṣṭụṿẉỵẠḄḌẸḤỊḲḶṂṆỌṚṢṬỤṾẈỴ"
_TO_PSEUDO, _TO_ENGLISH = str.maketrans(_LETTERS, _DOTTED), str.maketrans(_DOTTED, _LETTERS)
PSEUDO_LETTER = re.compile(f"[{_DOTTED}]")
# Values, markup and the letter of a key stay as they are in any language.
_KEPT = re.compile(r"(\{[^{}]*\}|%\(\w+\)s|</?\w+>|&\w+;|&\w)")


def templates():
    """Each is a sentence, or a singular and a plural."""
    for path in sorted((ROOT / "clusterapp").rglob("*.py")):
        yield from (found[1] for found in extract_from_file("python", path, KEYWORDS))
    options = {"extensions": "jinja2.ext.i18n", "trimmed": "true", "silent": "false"}
    for path in sorted((ROOT / "resources").rglob("*.jinja")):
        keywords = DEFAULT_KEYWORDS | KEYWORDS
        found = extract_from_file("jinja2.ext:babel_extract", path, keywords, options=options)
        yield from (each[1] for each in found)
    for path in sorted((ROOT / "resources" / "examples").glob("*.toml")):
        for example in tomllib.loads(path.read_text("utf-8"))["example"]:
            yield from filter(None, map(example.get, ("group", "title", "note")))


def pseudo(text):
    parts = _KEPT.split(text)
    parts[::2] = [part.translate(_TO_PSEUDO) for part in parts[::2]]
    return "".join(parts)


def english(text):
    return text.translate(_TO_ENGLISH)


def write_pseudo_language(path):
    catalog = Catalog("en", fuzzy=False)
    for each in filter(None, templates()):
        catalog.add(each, pseudo(each) if isinstance(each, str) else tuple(map(pseudo, each)))
    with path.open("wb") as file:
        write_mo(file, catalog)
