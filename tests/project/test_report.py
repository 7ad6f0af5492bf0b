import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from clusterapp import __version__, algorithms
from clusterapp.project.report.page import report_html, write_report
from clusterapp.tables.table import Table


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("algorithm", algorithms.CLUSTERING)
def test_the_report_is_self_contained_and_states_its_methods(
    customers, run_on, tmp_path, algorithm
):
    run = run_on(customers, algorithm)
    write_report(run, tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert {"svg", "table"} <= page.tags
    assert not page.attributes & {"src", "href"}
    main = run.settings.algorithm.main_parameter
    for fact in ("59 of the 60 rows of customers.csv", "z-scores", "seed", __version__):
        assert fact in page.text
    assert f"{main} = {getattr(run.settings.parameters, main):.12g}" in page.text
    assert tmp_path.name not in page.text


@pytest.mark.parametrize("algorithm", ["kmeans", "knn"])
def test_the_users_text_stays_text(customers, run_on, algorithm):
    markup = "<script onx=1>'</svg>&"
    text = customers.read_text().replace("age", markup).replace("rich", "<b>") + "061,300,1,<b>\n"
    path = customers.with_name("a&lt;.csv")
    path.write_text(text)
    run = run_on(path, algorithm, target="kind" if algorithm == "knn" else None)
    page = Page(report_html(replace(run, names={1: '"><img src=x>'})))
    assert not page.tags & {"script", "b", "img"}
    for words in (markup, "<b>", '"><img src=x>', "a&lt;.csv"):
        assert words in page.text


def test_the_rings_have_a_key_and_large_ticks_fit(run_on):
    x, y = np.random.default_rng(0).random((2, 90)) * 1e5 + 1e7
    run = run_on(Table.from_numbers({"x": x, "y": y}), "kmeans", {"k": 3})
    html = report_html(replace(run, names={1: "Северные и богатые"}))
    assert html.count("<circle") == 3 and ">2</strong>Северные и богатые" in html
    places = re.findall(r'<text x="([\d.]+)" y="311.0" >10,', html)
    assert len(places) > 1 and np.diff(np.array(places, float)).min() > 65


def test_its_size_does_not_grow_with_rows_or_clusters(run_on):
    x, y = np.random.default_rng(0).random((2, 60_000))
    run = run_on(Table.from_numbers({"x": x, "y": y}), "threshold", {"threshold": 0.05})
    assert run.result.n_clusters > 200
    assert len(report_html(run)) < 250_000


@pytest.mark.parametrize(
    ("columns", "algorithm", "values"),
    [
        ({"x": [1]}, "kmeans", {"k": 1}),
        ({"x": [0, 0, 0], "y": [2, 2, 2], "z": [1e9, 1e9, 1e9]}, "kmeans", {"k": 1}),
        ({"x": [0, 5, 9], "y": [0, 1e-9, 0]}, "threshold", {"threshold": 0}),
        ({"x": [0, 50, 90]}, "pulsar", {"r_min": 1, "r_max": 2, "n_min": 2, "n_max": 3}),
    ],
)
def test_degenerate_results_are_reported(run_on, columns, algorithm, values):
    html = report_html(run_on(Table.from_numbers(columns), algorithm, values))
    assert "Methods" in html
    assert "nan" not in html.lower()
