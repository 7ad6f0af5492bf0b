"""Answers in words that have an order, such as Disagree, Neutral and Strongly agree."""

import re
from collections.abc import Iterable
from typing import NamedTuple

_STRENGTHS = {  # untranslated
    "extremely|completely|totally|absolutely|entirely|fully|definitely|совершенно|полностью"
    "|абсолютно|крайне|категорически|совсем|безусловно|точно": 4.0,
    "strongly|very|highly|очень|весьма": 3.0,
    "mostly|quite|largely|probably|в основном|в целом|вполне|довольно": 1.8,
    "moderately|fairly|умеренно": 1.5,
    "somewhat|rather|tend to|partly|partially|скорее|частично|отчасти": 1.0,
    "slightly|a little|a bit|немного|слегка": 0.5,
}
_PLAIN = 2.0
_NEGATION = re.compile(r"^(?:not |do not |don't |dis|un|in(?=eff|freq|appr)|не ?)(?=\w{3})")
_NEUTRAL = re.compile(
    r"neutral|neither|undecided|no opinion|not sure|unsure|нейтральн|^ни .* ни |и да,? и нет"
)
_NO_ANSWER = re.compile(
    r"\bn/a\b|not applicable|(?:do not|don.?t) know|prefer not|no answer|refused?|unknown"
    r"|не знаю|затрудня|трудно сказать|нет ответа|не применимо"
)
_ADJECTIVE_ENDING = re.compile(r"(?:ен|ена|на|ны|но|ный|ная|ное|ые|ый|ий|ой|ая|ое|ен\(а\)|о)$")
# Each ladder runs upwards. A strength moves a word away from the middle.
_LADDERS = (  # untranslated
    "never|никогда almost_never|почти_никогда rarely|seldom|редк occasionally|изредка"
    " sometimes|иногда often|frequently|част usually|обычн almost_always|почти_всегда"
    " always|всегда",
    "never yearly|annually monthly weekly daily",
    "terrible|awful|ужасн poor|bad|плох below_average fair|average|ok|okay|satisfactory"
    "|средн|нормальн|удовлетворительн above_average good|хорош excellent|great|отличн",
    "none|нет low|lo|низк medium|med|mid|moderate|average|normal|средн high|hi|высок",
    "tiny small|мал|маленьк medium|med|средн large|big|больш|крупн huge",
    "none|absent|нет mild|легк moderate|умеренн|средн severe|тяжел",
    "negative|negatively|отрицательн|негативн neutral positive|positively|положительн|позитивн",
    "worse|хуже same|about_the_same|так_же better|лучше",
    "difficult|hard|сложн|трудн neutral easy|легк",
    "no|нет maybe|возможно|может_быть yes|да",
    "oppose|против neutral support|favor|favour|за",
)
_RUNGS = [
    {
        word.replace("_", " "): place - (len(rungs) - 1) / 2
        for place, rung in enumerate(rungs)
        for word in rung.split("|")
    }
    for rungs in map(str.split, _LADDERS)
]
_NUMBERED = re.compile(r"([0-9]{1,2})( ?[-–=.:)] ?[^\W\d].*)?")
NUMBERED = "numbered"
"""The family of answers that carry their own ranks."""
_BRACKET = re.compile(
    r"(?P<under><=?|≤|under|less than|up to|до|менее)? ?(?P<over>>=?|≥|over|more than|от|более)?"
    r" ?[$€£]?(?P<from>[0-9]+)k?(?P<rest> ?(?:[-–]|to|до) ?[$€£]?[0-9]+k?| ?\+| or more"
    r"| and over| и старше)?(?: [^\W\d]+)?"
)


class Scale(NamedTuple):
    family: str
    """The same for columns that are answered on one scale."""
    ranks: dict[str, float]
    """For each level that is an answer."""


def scale_of(levels: Iterable[str]) -> Scale | None:
    """The order of these levels, if their words give one. "Don't know" is left out."""
    texts = {level: " ".join(level.casefold().replace("ё", "е").split("_")) for level in levels}
    texts = {level: text for level, text in texts.items() if not _NO_ANSWER.search(text)}
    for rank in (_by_number, _by_bracket, _by_strength, _by_ladder):
        family, ranks = rank(list(texts.values())) if len(texts) > 1 else ("", [])
        if ranks and len(set(ranks)) == len(texts):
            return Scale(family, dict(zip(texts, ranks, strict=True)))
    return None


def _strength(text: str) -> tuple[float, str]:
    """How strongly a thing is said, and what is left of the words."""
    if (rest := re.sub(r" ?\bat all\b", "", text)) != text:
        return 4.0, rest
    if (rest := re.sub(r"^(not|не) (?:very|so|too|очень) ", r"\1 ", text)) != text:
        return 1.0, rest
    for pattern, strength in _STRENGTHS.items():
        if (rest := re.sub(rf"^(?:{pattern}) | (?:{pattern})$", "", text)) != text:
            return strength, rest
    return _PLAIN, text


def _stem(text: str) -> str:
    return _ADJECTIVE_ENDING.sub("", text) if len(text) > 4 else text


def _by_strength(texts: list[str]) -> tuple[str, list[float]]:
    """One word, denied or affirmed with more or less force."""
    stems, ranks = set(), []
    for text in texts:
        if _NEUTRAL.search(text):
            ranks.append(0.0)
            continue
        strength, rest = _strength(text)
        stems.add(_stem(affirmed := _NEGATION.sub("", rest))[:6])
        ranks.append(strength if affirmed == rest else -strength)
    forceful = any(abs(rank) != _PLAIN for rank in ranks) or min(ranks) < 0
    return (stems.pop(), ranks) if len(stems) == 1 and forceful else ("", [])


def _by_ladder(texts: list[str]) -> tuple[str, list[float]]:
    said = [_strength("neutral" if _NEUTRAL.search(text) else text) for text in texts]
    for place, ladder in enumerate(_RUNGS):
        rungs = {"neutral": 0.0} | ladder
        found = [
            next((rungs[w] for w in (rest, rest[:-1], rest[:-2]) if w in rungs), None)
            for _, rest in said
        ]
        # A plain yes or no is a flag, though its neighbours may have finer answers.
        if None not in found and (len(texts) > 2 or "yes" not in ladder):
            pushes = (0.2 * (strength - _PLAIN) for strength, _ in said)
            return str(place), [
                rung + push * (1 if rung > 0 else -1)
                for rung, push in zip(found, pushes, strict=True)
                if rung is not None
            ]
    return "", []


def _by_number(texts: list[str]) -> tuple[str, list[float]]:
    """Numbered answers, such as "1 - Poor"."""
    numbered = [each for each in map(_NUMBERED.fullmatch, texts) if each]
    ranks = [float(each[1]) for each in numbered]
    worded = any(each[2] for each in numbered)
    return NUMBERED, ranks if worded and len(ranks) == len(texts) else []


def _by_bracket(texts: list[str]) -> tuple[str, list[float]]:
    """Such as "under 18", "18-29" and "30+"."""
    plain = (re.sub(r"(?<=[0-9])[, ](?=[0-9]{3}\b)", "", text) for text in texts)
    found = [each for each in map(_BRACKET.fullmatch, plain) if each]
    ranges = sum(bool(each["rest"] or each["under"] or each["over"]) for each in found)
    if len(found) < len(texts) or not ranges:
        return "", []
    ranks = [int(each["from"]) + (bool(each["over"]) - bool(each["under"])) / 2 for each in found]
    return "|".join(sorted(texts)), ranks


def are_brackets(levels: Iterable[str]) -> bool:
    """Whether they are ranges of an amount, such as age or income."""
    return bool(_by_bracket([level.casefold() for level in levels])[1])
