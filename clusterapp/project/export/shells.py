"""Quoting words for the shells that a copied command may be pasted into."""

import os
import re
import shlex
from enum import Enum


class Shell(Enum):
    POSIX = "bash or zsh"  # untranslated
    POWERSHELL = "Windows PowerShell"  # untranslated
    CMD = "cmd.exe"

    def join(self, words: list[str]) -> str:
        quote = {Shell.POSIX: shlex.quote, Shell.POWERSHELL: _for_powershell, Shell.CMD: _for_cmd}
        return " ".join(
            w if re.fullmatch("[A-Za-z-]+|[0-9]+", w) else quote[self](w) for w in words
        )


SHELLS = (Shell.POWERSHELL, Shell.CMD) if os.name == "nt" else (Shell.POSIX,)
"""Those of this system, the usual one first."""


def _for_program(word: str) -> str:
    """As a Windows program parts its command line. A doubled quote keeps cmd.exe in step."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def _for_cmd(word: str) -> str:
    # Only outside quotes can a caret keep %NAME% from being replaced.
    return "^%".join(part and _for_program(part) for part in re.split(r"%(?=[\w=])", word))


def _for_powershell(word: str) -> str:
    # Version 5.1 hands a word to a program without escaping what is in it.
    if '"' in word or word.endswith("\\"):
        word = _for_program(word)
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
