"""What may follow a number in its cell: a unit, a statistical flag or a footnote mark."""

import re
import unicodedata
from collections.abc import Mapping, Set

SIGN = r"(?:[%‰\p{Sc}]|(?:US|R|A|C)\$|USD|EUR|GBP|CHF|RUB|руб\.?|р\.)"
"""A currency or percent sign, which may also stand in front."""
_FLAGS = "b?c?d?e?f?i?m?n?p?r?s?u?z?"
"""Eurostat's, which come in the order of the alphabet: `bep`, but not `feb`."""
FOOTNOTE = (
    r"(?:[*†‡§¶⁰¹²³⁴-⁹⁽⁾ᵃᵇᶜᵈᵉᶠᵖʳ]|\[(?:[A-Za-z]{1,4} ?)?[0-9]{0,3}\]|\([A-Za-z]{1,3}\)|\(\*\))"
)

TIME_SPELLINGS = {  # untranslated
    "wk": "w wk wks week weeks нед неделя недели недель",
    "d": "d day days д дн день дня дней сут сутки суток",
    "h": "h hr hrs hour hours ч час часа часов",
    "min": "min mins minute minutes мин минута минуты минут",
    "s": "s sec secs second seconds с сек секунда секунды секунд",
    "ms": "ms msec мс",
}
_SPELLINGS = TIME_SPELLINGS | {  # untranslated
    "yr": "y yr yrs year years год года лет",
    "mo": "mo mos month months мес месяц месяца месяцев",
    "kg": "kg kgs kilo kilos kilogram kilograms кг",
    "g": "g gr gram grams г гр",
    "mg": "mg мг",
    "t": "t ton tons tonne tonnes т",
    "lb": "lb lbs pound pounds",
    "oz": "oz ounce ounces",
    "km": "km kms км",
    "m": "m meter meters metre metres м",
    "cm": "cm см",
    "mm": "mm мм",
    "mi": "mi mile miles",
    "ft": "ft foot feet",
    "in": "in inch inches",
    "m2": "m2 sqm м2 квм",
    "m3": "m3 м3 кубм",
    "km2": "km2 sqkm км2 квкм",
    "ft2": "ft2 sqft",
    "ha": "ha га",
    "l": "l liter liters litre litres л",
    "ml": "ml мл",
    "km/h": "km/h kmh kph км/ч",
    "°C": "°c °с",
    "°F": "°f",
    "pcs": "pc pcs шт",
    "$": "usd us$",
    "€": "eur",
    "£": "gbp",
    "₽": "rub руб р",
}
_NAMES = {spelling: name for name, each in _SPELLINGS.items() for spelling in each.split()}
_SYMBOL = re.compile(
    r"(?!pm)[pnμumcdhkKMGT]?(?:[mgsLlVWJ]|Pa|Hz|Wh|mol|bar|cal|Ω|eV|bps)[23]?|[kKMGT]i?[Bb]|[μmk](?:A|Ah|N)"
    r"|[мксМГ]?(?:[мгл]|Вт|Па|Гц|Дж|кал|моль)[23]?|[КМГТ][Бб]|кВтч|лс|чел|°|[%‰]"
    r"|(?i:mph|mpg|rpm|bpm|pp[mb]|psi|atm|mmhg|db|b?hp|cc|gal|yd|acres?|px|kcal|iu|floz|chf)"
)
_ATTACHED = frozenset("mghsdlLtVWгмлчст")
"""The single letters that are units right after a whole number. `12A` and `7b` are codes."""
_NO_UNIT = re.compile(
    r"st|nd|rd|th|[ыо]?й|а?я|о?е|го|[ap]m|jan|feb|mar|apr|may|june?|july?|aug|sept?|oct|nov|dec"
    r"|(?:янв|фев|апр|авг|сен|окт|ноя|дек)\w*|марта?|мая|ию[нл]я?",
    re.IGNORECASE,
)
_MULTIPLE = re.compile(
    r"(?i)(?:[kmbt]|[bm]n|mln|mio|mrd)$|[mb]il|thou|la[ck]|cr|тыс|млн|млрд|[千万億亿]"
)
_NOTES = re.compile(rf"(?:\s|{FOOTNOTE})+$")
_POWER = re.compile(r"(?<=[mмt])[²³]")


def _word(tail: str) -> str:
    """Without footnote marks, and with the space before it if there is one."""
    return unicodedata.normalize("NFKC", _NOTES.sub("", _POWER.sub(_digit, tail).replace("º", "°")))


def _digit(power: re.Match[str]) -> str:
    return str(unicodedata.digit(power[0]))


def unit_name(word: str) -> str:
    """One spelling for each unit. Empty if it is not known."""
    word = re.sub(r"[\s.^·]", "", word)
    # Case tells 5 m from 5 M, and mg from Mg.
    lower = word if len(word) < 3 and word[:1] in "MМ" and word != "ML" else word.lower()
    if lower in _NAMES and (len(word) > 1 or word in (lower, "L")):
        return _NAMES[lower]
    if _SYMBOL.fullmatch(word) or (word and unicodedata.category(word[-1]) == "Sc"):
        return word
    above, slash, below = word.partition("/")
    return f"{name}/{unit_name(below) or below}" if slash and (name := unit_name(above)) else ""


def _is_flag(word: str, attached: str) -> bool:
    return bool(re.fullmatch(rf" +{_FLAGS}|{attached}", word))


def _unit(word: str, fractions: bool) -> str:
    if len(word) == 1 and word.isalpha() and not fractions and word not in _ATTACHED:
        return ""
    unit, _, flag = word.rpartition(" ")
    return unit_name(word) or (unit_name(unit) if re.fullmatch(_FLAGS, flag) else "")


def units_of_tails(
    tails: Mapping[str, int], known: Set[str], *, bare: int, fractions: bool, large: bool
) -> dict[str, str]:
    """The unit that each tail gives its number, or "" for a mere mark. Other tails are left out.

    `tails` counts what follows the numbers of one column, and `known` are its units so far.
    `bare` counts the numbers other than 0 that have no tail. `fractions`: some number is not
    whole. `large`: some number has five digits.
    """
    # With no space, 7b is a code, 1.2b a billion, and 50p pence.
    attached = "b?e?p?r?" if large else "[epr]" if fractions and "£" not in known else ""
    words = {tail: _word(tail) for tail in tails}
    units = {tail: _unit(word, fractions) for tail, word in words.items()}
    marks = {tail for tail, word in words.items() if not word or _is_flag(word, attached)}
    found = {tail: unit for tail, unit in units.items() if unit}
    # Among flags and bare numbers, `12 s` and `12 d` are no seconds and days.
    letters = all(tail in marks and len(words[tail]) == 2 for tail in found)
    if letters and (bare or marks - found.keys()) and not known:
        found = {}
    found = dict.fromkeys(marks, "") | found

    # Any other word is a unit if the column is full of it. Beside 900000, `1.2 million` is not 1.2.
    others = {tail: _stem(word) for tail, word in words.items() if tail not in found}
    if others and not known:
        usual = max(others, key=tails.__getitem__)
        share = sum(tails[tail] for tail, stem in others.items() if stem == others[usual])
        full = share >= 0.95 * sum(tails.values()) and share > 4 * bare
        scaled = bare and _MULTIPLE.match(others[usual])
        if full and not scaled and _could_be_unit(words[usual], fractions):
            known = {others[usual]}
    return found | {tail: stem for tail, stem in others.items() if stem in known}


def _stem(word: str) -> str:
    word = word.strip(" .")
    return word.removesuffix("s") if len(word) > 3 else word


def _could_be_unit(word: str, fractions: bool) -> bool:
    """`bhp` and `CC`, but not `Broadway`, the `th` of `5th` or the `A` of `12A`."""
    name = word.strip(" .")
    if not name[:1].isalpha() or " " in name or _NO_UNIT.fullmatch(name):
        return False
    caseless = name.lower() == name.upper()
    proper = name in "AaАа" or (len(name) > 2 and name.istitle())
    return fractions or caseless or (word[0] == " " and not proper)
