"""The window, in the pseudo-language and on a table with no Latin letter, shows no English."""

import json
import os
import subprocess
import sys

from tests.language.catalogue import ROOT, write_pseudo_language
from tests.language.tour import english_words


def test_the_window_shows_no_english(tmp_path):
    write_pseudo_language(language := tmp_path / "pseudo.mo")
    names = os.environ | {"CLUSTERAPP_LANGUAGE": str(language), "CLUSTERAPP_HOME": str(tmp_path)}
    # The checkout comes last, so that it does not hide an installed clusterapp and its resources.
    script = (
        f"import runpy, sys; sys.path.append({str(ROOT)!r});"
        " runpy.run_module('tests.language.tour', run_name='__main__')"
    )
    command = [sys.executable, "-P", "-c", script, str(tmp_path)]
    ended = subprocess.run(command, env=names, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    texts = json.loads(ended.stdout)
    assert len(texts) > 500
    assert {text: place for text, place in texts.items() if english_words(text)} == {}


def test_the_check_finds_english_words():
    assert english_words("<b>Ṛọẉ</b> 3 of 5, &Open (Ctrl+O)") == ["of", "Open"]
