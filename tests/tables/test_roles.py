import numpy as np
import pytest

import clusterapp
from clusterapp.tables.meaning.answer_scales import scale_of
from clusterapp.tables.reading.frames import table_of
from tests.tables.made_up import GROUPS, ROWS, agreement, column, random, three_groups


def whole(low, high):
    return random().integers(low, high + 1, ROWS)


def pick(*values):
    return [values[place] for place in whole(0, len(values) - 1)]


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("v", whole(1990, 2024), "date"),
        ("Год постройки", whole(1850, 2020), "date"),
        ("v", 20200100 + whole(1, 28), "date"),
        ("signup_date", whole(36_000, 46_000), "date"),
        ("v", whole(44_000, 45_000), "date"),
        ("created_at", whole(1_500_000_000, 1_700_000_000), "date"),
        ("Month", whole(1, 12), "date"),
        ("v", [f"2024-03-{day:02}" for day in whole(1, 28)], "date"),
        ("v", [f"{day} Mar 2024" for day in whole(1, 28)], "date"),
        ("Time", [f"{hour}:30:00" for hour in whole(0, 23)], "date"),
        ("CaptureTime", [f"{hour}:30" for hour in whole(7, 17)], "date"),
        ("track", [f"{minute}:30" for minute in whole(2, 9)], "measure"),
        ("run_time", [f"0:{minute}:30" for minute in whole(10, 59)], "measure"),
        ("salary", whole(30_000, 60_000), "measure"),
        ("visits_per_year", whole(0, 60), "measure"),
        ("calories", whole(1_500, 2_900), "measure"),
        ("t", 1.7e9 + whole(0, 10**6), "measure"),
        ("mpg_city", whole(12, 40), "measure"),
        ("number_of_orders", random().permutation(ROWS), "measure"),
        ("phone_bill", whole(500, 5_000), "measure"),
        ("revenue", whole(3 * 10**9, 9 * 10**9), "measure"),
        ("salary", whole(42_500, 47_500), "measure"),
        ("weight_g", whole(1_900, 2_040), "measure"),
        ("Доход за год", whole(1_000, 2_200), "measure"),
        ("steps_day", whole(10_000, 60_000), "measure"),
        ("mobile_data_mb", whole(100, 9_000), "measure"),
        ("price_index", random().permutation(9_000)[:ROWS], "measure"),
        ("lines_of_code", random().permutation(9_000)[:ROWS], "measure"),
        ("month", 100 * whole(2018, 2022) + whole(1, 12), "date"),
        ("date", 230100 + whole(1, 28), "date"),
        ("ts", whole(1_500_000_000, 1_700_000_000), "date"),
        ("InvoiceNo", whole(536_000, 536_600), "identifier"),
        ("product_code", whole(1_000, 1_400), "identifier"),
        ("Артикул", whole(100_000, 999_999), "identifier"),
        ("v", whole(4_600_000_000_000, 4_699_999_999_999), "identifier"),
        ("v", random().permutation(ROWS) + 1, "identifier"),
        ("v", pick(36.6, 36.600001, 36.599998), "constant"),
        ("v", np.arange(ROWS) + 7, "identifier"),
        ("", np.cumsum(whole(1, 9)), "identifier"),
        ("RespondentID", random().permutation(10**6)[:ROWS], "identifier"),
        ("Номер анкеты", random().permutation(ROWS), "identifier"),
        ("ZIP", pick(94110, 10027, 33139, 60601), "identifier"),
        ("Телефон", whole(79_000_000_000, 79_999_999_999), "identifier"),
        ("v", whole(7_000_000_000, 7_999_999_999), "identifier"),
        ("v", [f"{code:05}" for code in whole(1_000, 99_999)], "identifier"),
        ("v", [f"+1 (555) 010-{row:04}" for row in range(ROWS)], "identifier"),
        ("v", whole(0, 1), "category"),
        ("v", pick("Yes", "no", "YES "), "category"),
        ("v", pick("Да", "Нет"), "category"),
        ("v", pick(True, False), "category"),
        ("v", pick("Star Wars", None), "category"),
        ("v", whole(1, 4), "category"),
        ("v", pick(0, 0, 0, 1, 2, 2, 2), "category"),
        ("v", random().poisson(0.7, ROWS).clip(max=3), "ordinal"),
        ("Код региона", whole(1, 85), "category"),
        ("store_id", 100 * whole(1, 20), "category"),
        ("rating", whole(1, 5), "ordinal"),
        ("children", whole(0, 4), "ordinal"),
        ("v", pick("Agree", "Disagree", "Strongly agree"), "ordinal"),
        ("v", pick(0.1 + 0.2, 0.3), "constant"),
        ("v", pick(99.9, 100.0, 100.1), "constant"),
        ("v", pick(0.0, 2.0**-52, -(2.0**-51)), "constant"),
        ("v", 1e-12 * random().lognormal(size=ROWS), "measure"),
        (
            "v",
            [
                f"it was {word} on day {day}"
                for word, day in zip(pick("wet", "dry"), whole(0, 999), strict=True)
            ],
            "text",
        ),
        ("lat", random().uniform(40, 41, ROWS), "measure"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_role(name, values, role):
    table = table_of({name: values, **three_groups()})
    assert table.columns[0].role.value == role
    assert table.columns[0].role_reason
    assert bool(table.columns[0].unused_reason) == (role != "measure")


def test_only_a_last_column_of_few_values_is_an_outcome():
    assert column("Churn", pick("Yes", "No"), last=True).role.value == "class"
    assert column("Отток", whole(0, 1), last=True).role.value == "class"
    assert column("Churn", pick("Yes", "No")).role.value == "category"
    assert column("result", random().normal(size=ROWS), last=True).role.value == "measure"


def test_a_few_points_with_small_whole_coordinates_are_measures():
    table = table_of({"p": [0, 1, 0, 1, 2, 1, 2, 2], "q": [0, 0, 1, 1, 1, 0, 0, 1]})
    assert [(c.role.value, c.unused_reason) for c in table.columns] == [("measure", "")] * 2


@pytest.mark.parametrize(
    "order",
    [
        (
            "Strongly disagree",
            "Disagree",
            "Somewhat disagree",
            "Neither agree nor disagree",
            "Agree",
        ),
        ("Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"),
        ("Not at all important", "Slightly important", "Very important", "Extremely important"),
        ("Very unlikely", "Somewhat unlikely", "Somewhat likely", "Very likely"),
        ("Полностью не согласен", "Скорее не согласен", "Скорее согласна", "Полностью согласен"),
        ("Never", "Rarely", "Sometimes", "Often", "Very often", "Always"),
        ("Никогда", "Редко", "Иногда", "Часто", "Всегда"),
        ("Very poor", "Poor", "Fair", "Good", "Very good", "Excellent"),
        ("очень низкий", "низкий", "средний", "высокий"),
        ("Нет", "Скорее нет", "Скорее да", "Да"),
        ("1 - Awful", "2 - Meh", "10 - Superb"),
        ("under 18", "18-29", "30-44", "45+"),
    ],
)
def test_words_are_put_in_order(order):
    ranks = scale_of([*sorted(order), "Don't know"]).ranks
    assert tuple(sorted(ranks, key=ranks.get)) == order


@pytest.mark.parametrize(
    "levels",
    [
        ("red", "green"),
        ("Month-to-month", "One year", "Two year"),
        ("Yes", "No", "No phone"),
        ("1", "2,4"),
    ],
)
def test_other_words_have_no_order(levels):
    assert scale_of(levels) is None


@pytest.mark.parametrize(
    ("values", "codes", "found"),
    [
        (whole(18, 85), [999] * 5, (999,)),
        (whole(1, 5), [9] * 5 + [99] * 3, (9, 99)),
        (random().normal(5, 9, ROWS), [-999.9] * 4, (-999.9,)),
        (random().uniform(300, 900, ROWS), [-200] * 9, (-200,)),
        (whole(1, 10), [-1] * 4 + [-8] * 2, (-8, -1)),
        (whole(0, 400), [-1] * 100, (-1,)),
        (whole(1, 5), [98, 99] * 6, (98, 99)),
        (whole(1, 5), [8, 9] * 6, (8, 9)),
        (random().poisson(5, ROWS), [-1] * 15, (-1,)),
        ([1, 2, 1, 2], [9, 9, 8, 8], ()),
        ([0, 1, 5], [-10] * 3, ()),
        (pick(5, 20), [-10] * 150, ()),
        ([31, 47, 25, 52], [9999] * 2, (9999,)),
        (pick(10, 25), [99] * 150, ()),
        (pick(0, 1, 3), [-8, -5] * 50, ()),
        (whole(18, 85), [999], ()),
        (whole(0, 98), [99] * 40, ()),
        (whole(500, 900), [0] * 30, ()),
        (whole(0, 30), [-1] * 4, ()),
        (whole(0, 2), [-1, -2] * 20, ()),
        (random().normal(0, 3, ROWS), [-200] * 3, ()),
        (pick(9.99, 19.99, 49.99, 99.99), [999.99] * 5, ()),
        (random().poisson(0.8, ROWS), [9] * 2, ()),
    ],
)
def test_missing_codes(values, codes, found):
    assert column("v", np.append(values, codes)).missing_codes == found


def test_a_code_once_found_counts_wherever_it_lies_outside():
    size, temperature, debt = whole(1, 50), random().normal(3, 9, ROWS), whole(-300, 300)
    size[:5], temperature[7], debt[:2] = -200, -200, -200
    table = table_of({"size": size, "temperature": temperature, "debt": debt})
    assert [each.missing_codes for each in table.columns] == [(-200,), (-200,), ()]
    assert table.column("temperature").mean() == pytest.approx(np.delete(temperature, 7).mean())


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("rows", [60, 3_000])
@pytest.mark.parametrize("levels", [2, 5])
def test_random_flags_or_ratings_beside_three_groups_leave_three(seed, rows, levels):
    few = {f"q{n}": random(10 * seed + n).integers(0, levels, rows) for n in range(6)}
    assert clusterapp.prepare(three_groups(rows, **few)).space.columns == ("a", "b")


def noisy(levels, seed):
    chosen = np.where(
        random(seed).random(ROWS) < 0.9, GROUPS, random(seed + 50).integers(0, 3, ROWS)
    )
    return np.array(levels)[chosen]


def test_categories_form_clusters_where_they_are_many_and_associated():
    words = {f"c{n}": noisy(["red", "green", "blue"], n) for n in range(5)}
    table = {**words, "coin": pick("heads", "tails"), "size": random().normal(size=ROWS)}
    prepared = clusterapp.prepare(table)
    assert prepared.space.columns == (*words, "size") and agreement(prepared) > 0.95
    assert clusterapp.prepare(three_groups(c=words["c0"])).space.columns == ("a", "b")


def test_a_category_that_only_repeats_another_forms_no_clusters():
    city = np.array(pick("Paris", "Rome"))
    others = {
        "country": np.where(city == "Paris", "FR", "IT"),
        "sex": random(4).choice(["f", "m"], ROWS),
    }
    assert clusterapp.prepare(three_groups(city=city, **others)).space.columns == ("a", "b")


@pytest.mark.parametrize("seed", range(5))
def test_a_few_odd_rows_among_categories_are_no_groups(seed):
    def mostly(shift):
        odd = random(10 * seed + shift).integers(0, 100, ROWS)
        return np.array(["red", "green", "blue"])[np.where(odd < 3, odd, (GROUPS + shift) % 3)]

    prepared = clusterapp.prepare({name: mostly(shift) for shift, name in enumerate("pqrst")})
    assert clusterapp.cluster(prepared).n_clusters == 3


def test_a_flag_and_an_outcome_are_known_in_a_dozen_rows():
    table = three_groups(12, online=[0, 1] * 6, Churn=[0, 0, 1, 1] * 3)
    assert clusterapp.prepare(table).space.columns == ("a", "b")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_numbered_answers_count_as_their_numbers(read, separator):
    scales = (
        ["1 - Not at all", "2", "3", "4", "5 - Very much"],
        ["1 - Bad", "2 - Poor", "5 - Great"],
    )
    chosen = random().integers(0, (5, 3), (60, 2))
    lines = [f"{scales[0][first]}{separator}{scales[1][second]}" for first, second in chosen]
    prepared = clusterapp.prepare(read("\n".join([f"Q1{separator}Q2", *lines])), scale="none")
    assert prepared.points.tolist() == [[first + 1, (1, 2, 5)[second]] for first, second in chosen]


def test_codes_of_different_lengths_are_categories_and_a_battery_is_ordinal():
    tops = dict(zip("pqrstuvw", (3, 6, 4, 3, 6, 3, 7, 4), strict=True))
    codes = {f"{name}_var": whole(1, top) for name, top in tops.items()}
    table = table_of(codes | {f"{name}_item": whole(1, 9) for name in "abc"})
    assert [c.role.value for c in table.columns] == ["category"] * 8 + ["ordinal"] * 3


def test_a_lone_ordinal_is_used_only_with_the_measures():
    assert "rooms" in clusterapp.prepare(three_groups(rooms=noisy([2, 3, 5], 0))).space.columns
    assert "rooms" not in clusterapp.prepare(three_groups(rooms=pick(2, 3, 5))).space.columns


def test_in_a_survey_the_answers_alone_form_clusters_in_their_own_unit():
    answers = {f"Q{n}": noisy(np.roll([1, 3, 5], n), n) for n in range(6)}
    about = {"Duration": whole(30, 900), "age": pick("18-29", "30-44", "45+")}
    place = {"lat": random().uniform(30, 45, ROWS), "lon": random(1).uniform(-110, -70, ROWS)}
    prepared = clusterapp.prepare(about | place | answers)
    assert prepared.space.columns == tuple(answers) and prepared.preparation.scale == "none"


def test_a_few_gappy_columns_give_way_to_the_rows_that_lack_them():
    gappy = {
        n: np.where(np.arange(ROWS) < 130, np.nan, random(i).normal(size=ROWS))
        for i, n in enumerate("pq")
    }
    prepared = clusterapp.prepare(three_groups(c=random(7).normal(size=ROWS), **gappy))
    assert prepared.space.columns == ("a", "b", "c") and len(prepared.rows) == ROWS
