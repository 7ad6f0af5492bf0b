"""The manual's commands and examples, run in order on a table like the one that they name."""

import re
import shlex
from pathlib import Path

import pytest

from clusterapp.cli import main
from tests.project.conftest import customers  # noqa: F401

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(autouse=True)
def in_folder(customers, monkeypatch):  # noqa: F811
    monkeypatch.chdir(customers.parent)
    Path("new.csv").write_text("age,income\n30,25000\n50,85000\n")


def blocks(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page",
    [
        "../README.md",
        "getting-started.md",
        "command-line.md",
        "python.md",
        "project-format.md",
        "preparing.md",
    ],
)
def test_the_examples_run(page):
    commands = [line for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [command for command in commands if not command.startswith("make ")]
    scripts = blocks(page, "python")
    assert commands or scripts
    for command in commands:
        assert main(shlex.split(command, comments=True)[1:]) == 0, command
    names = {}
    for script in scripts:
        exec(script, names)


@pytest.mark.parametrize(
    "page", [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+)#?([\w-]*)\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
        if anchor:
            assert (
                f"# {anchor.replace('-', ' ')}" in (page.parent / target).read_text("utf-8").lower()
            )
