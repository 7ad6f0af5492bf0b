from pathlib import Path

from clusterapp import algorithms
from clusterapp.project.lessons.reference import manual_page, topics


def test_the_manual_is_in_step_with_the_declarations():
    page = (Path(__file__).parents[2] / "docs" / "algorithms.md").read_text(encoding="utf-8")
    assert page == manual_page(), (
        "python -m clusterapp.project.lessons.reference > docs/algorithms.md"
    )


def test_every_parameter_is_explained():
    found = topics()
    for name in algorithms.CLUSTERING + algorithms.CLASSIFYING:
        for parameter in algorithms.find(name).parameters.specs():
            assert f"(`{parameter}`)" in found[name].markdown
    assert "(`fence`)" in found["anomalies"].markdown
