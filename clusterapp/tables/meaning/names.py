"""What a column's name suggests, in English or Russian. Values have the first word."""

import re
from functools import lru_cache


@lru_cache(10_000)
def words(name: str) -> str:
    """`LocationLatitude_2` gives "location latitude 2"."""
    parted = re.sub(r"(?<=[a-zа-я])(?=[A-ZА-Я])|(?<=[^\W\d])(?=\d)", " ", name)
    return " ".join(re.findall(r"[^\W_]+|[№#]", parted.casefold().replace("ё", "е")))


class Hint:
    def __init__(self, anywhere: str = "", whole: str = "", unless: str = "") -> None:
        """Patterns for some words of a name, for all of it, and for words that rule it out."""
        either = rf"(?<!\S)(?:{anywhere or '(?!)'})(?!\S)|^(?:{whole or '(?!)'})$"
        self._pattern = re.compile(rf"^(?!.*\b(?:{unless or '(?!)'})\b).*?(?:{either})")

    def __call__(self, name: str) -> bool:
        return bool(self._pattern.match(words(name)))


_COUNTING = r"(?:no|nr|num|number) of|count|кол во|количество|число"
AMOUNT = Hint(  # untranslated
    r"per|total|sum|amount|revenue|sales|income|salary|wages?|price|cost|spend|spent|bill|charges?"
    r"|rent|profit|balance|bonus|budget|gdp|population|weight|mass|height|length|area|volume"
    r"|calories|kcal|steps|hours|bytes|[kmg]b|usage|calls|users|lines|quality|age"
    r"|value|visits|orders|altitude|elevation|depth|distance"
    r"|сумма|выручка|доход\w*|зарплата|оклад|цена|стоимость|расход\w*|прибыль|оборот|население"
    r"|вес|масса|объем|площадь|калори\w+|возраст",
    unless=r"id|date|дата|код|номер",
)
CLASS = Hint(  # untranslated
    whole=r"(?:(?:true|predicted|pred|known|kmeans) ?)?"
    r"(?:labels?|class(?:es)?|clusters?|target|category|group|species|segment|outcome|variety"
    r"|класс|кластер|метка|группа|категория)(?: ?(?:id|no|label|number|code|\d+))?"
)
OUTCOME = Hint(  # untranslated
    r"churn(?:ed)?|attrition|exited|default(?:ed)?|survived|died|death|fraud|spam|diagnosis"
    r"|disease|outcome|target|label|class|result|response|purchased|converted|approved"
    r"|отток|ушел|дефолт|выжил|диагноз|исход|результат|отклик",
    r"y|(?:\w+ )?status|type|quality|left|статус|тип|вид|сорт",
)
CLUSTER = Hint(whole=r"cluster(?: \d+)?")
RESULT = Hint(whole=r"(?:distance|silhouette|anomaly(?:\sscore)?|filled|edited)(?: \d+)?")
LATITUDE = Hint(r"lat|latitude|широта|шир")
LONGITUDE = Hint(r"lon|lng|long|longitude|долгота|долг")
YEAR = Hint(r"year|yr|yyyy|год|born|built|founded")
CALENDAR = Hint(  # untranslated
    whole=r"(?:model |birth )?(?:year|yr)|month|day|weekday|day of (?:the )?(?:week|month|year)"
    r"|dow|week|quarter|hour|год|месяц|день|день недели|неделя|квартал|час"
)
DATE = Hint(  # untranslated
    r"date|datetime|timestamp|ts|epoch|period|dt|day|dob|birthday|when|joined|created|updated|opened|closed|signup"
    r"|hired|registered|дата|день|создан\w*",
    r".+ (?:at|on)|\w+date",
    r"to date|в день|за день",
)
CLOCK = Hint(r"clock|timestamp|at|start|end|arrival|departure|начало|конец", r"t|time|время")
LENGTH = Hint(r"duration|elapsed|length|run|lap|pace|wait|finish|race|длительность")
DURATION = Hint(r"duration|seconds|secs?|minutes|time|elapsed|progress|длительность|время|сек\w*")
IDENTIFIER = Hint(  # untranslated
    r"id|idx|sku|barcode|ean|код|номер|ид|№|артикул|штрихкод",
    r"#|unnamed.*|no|index(?: level \d)?|rownames?|case|(?:.+ )?(?:no|nr|num|number|key|code|row)"
    r"(?: \d+)?|respondent|row index|\w*(?:user|cust|customer|client|row|obj|object|patient|uu)id",
    rf"{_COUNTING}|of",
)
CONTACT = Hint(  # untranslated
    r"zip|zipcode|postcode|postal|phone|telephone|tel|mobile|fax|ssn|isbn|iban|fips|passport"
    r"|account (?:no|number)|телефон|тел|почтовый|инн|снилс|огрн|окато|октмо|паспорт",
    r"индекс",
    r"minutes|data|time",
)
CODE = Hint(  # untranslated
    r"id|code|код|ид",
    r"district|state|country|city|site|store|branch|department|sex|gender|race|origin|colou?r|brand"
    r"|occupation|(?:\w+ )?(?:region|zone|channel|type|kind|category|status)"
    r"|(?:регион|район|город|отдел|филиал|канал|тип|вид|пол|статус)\w?(?: \w+)?",
    rf"{_COUNTING}|per|by|of|in",
)
GRADED = Hint(  # untranslated
    rf"{_COUNTING}|n|num|rating|score|grade|level|rank|stars|q \d+|satisfaction|size|stage|rooms"
    r"|bedrooms|children|floors?|оценка|балл\w*|уровень|рейтинг|комнат\w*|этаж\w*|дет\w+"
)
