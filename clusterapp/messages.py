"""Sentences for the user: whole templates with named values, translated through gettext."""

import gettext
import os
import re
from collections.abc import Mapping
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from clusterapp.wording import number


@cache
def catalogue() -> gettext.NullTranslations:
    """CLUSTERAPP_LANGUAGE is a language's code, or the path of a compiled catalogue."""
    language = os.environ.get("CLUSTERAPP_LANGUAGE") or "en"
    if language.endswith(".mo"):
        with Path(language).open("rb") as file:
            return gettext.GNUTranslations(file)
    folder = Path(__file__).with_name("locales")
    return gettext.translation("clusterapp", folder, [language], fallback=True)


class _Real(float):
    def __format__(self, form: str) -> str:
        return float.__format__(self, form) if form else number(float(self))


def _filled(text: str, values: Mapping[str, Any]) -> str:
    return text.format_map({k: _Real(v) if isinstance(v, float) else v for k, v in values.items()})


def tr(template: str, /, **values: Any) -> str:
    """The translation, with its `{names}` filled in. A float with no format is a `number`."""
    return _filled(catalogue().gettext(template), values)


def trn(singular: str, plural: str, n: int, /, **values: Any) -> str:
    """`tr` for a sentence whose form depends on a count, which it names as `{n}`."""
    return _filled(catalogue().ngettext(singular, plural, int(n)), {"n": n, **values})


class Term(str):
    """Words that are a key or an exported column, and so stay English except where `shown`."""

    shown: str


def term(template: str, /, **values: Any) -> Term:
    made = Term(_filled(template, values))
    made.shown = _filled(catalogue().gettext(template), values)
    return made


def shown(text: str) -> str:
    return getattr(text, "shown", text)


class Template(NamedTuple):
    """A sentence to be translated later. With a plural, its values include the count `n`."""

    singular: str
    plural: str = ""


def template(singular: str) -> Template:
    return Template(singular)


def templates(singular: str, plural: str) -> Template:
    return Template(singular, plural)


class Reason(Enum):
    """The base of enums whose members are sentences that code decides on, or that files store."""

    def __call__(self, **values: Any) -> "Message":
        return Message(self, values)

    @property
    def code(self) -> str:
        """Files hold it, so neither a member nor its enum may be renamed."""
        family = re.sub("(?<=[a-z])(?=[A-Z])", "_", type(self).__name__)
        return f"{family}.{self.name}".lower()


class Plain(Reason):
    NOTHING = Template("")
    TEXT = Template("{text}")
    """A sentence that an older file holds in words."""


class Message(str):
    """A sentence in the user's language that still knows its reason and its values."""

    reason: Reason
    values: Mapping[str, Any]

    def __new__(cls, reason: Reason, values: Mapping[str, Any]) -> "Message":
        singular, plural = reason.value
        if isinstance(reason, Plain):
            text = singular
        elif plural:
            text = catalogue().ngettext(singular, plural, int(values["n"]))
        else:
            text = catalogue().gettext(singular)
        message = super().__new__(cls, _filled(text, values))
        message.reason, message.values = reason, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.reason, self.values)

    def as_dict(self) -> dict[str, Any]:
        values = {k: v.as_dict() if isinstance(v, Message) else v for k, v in self.values.items()}
        return {"code": self.reason.code, "values": values}

    @staticmethod
    def from_dict(saved: Mapping[str, Any]) -> "Message":
        known = {reason.code: reason for family in Reason.__subclasses__() for reason in family}
        given = saved["values"].items()
        values = {k: Message.from_dict(v) if isinstance(v, dict) else v for k, v in given}
        return Message(known[saved["code"]], values)


NO_MESSAGE = Plain.NOTHING()
