"""Patterns of text: `[a|b|]` is a choice, and `<name>` stands for a named pattern."""

import re
from collections.abc import Mapping
from functools import cache
from random import Random

INNERMOST_CHOICE = re.compile(r"\[([^\[\]]*)\]")
NAME = re.compile(r"<(\w+)>")


def inline(pattern: str, words: Mapping[str, str]) -> str:
    """The pattern with every name replaced by what it stands for."""
    return NAME.sub(lambda match: inline(words[match[1]], words), pattern)


def draw(pattern: str, random: Random) -> str:
    """One of the pattern's texts, at random."""
    while "[" in pattern:
        pattern = INNERMOST_CHOICE.sub(lambda match: random.choice(match[1].split("|")), pattern)
    return " ".join(pattern.split())


@cache
def plainest(pattern: str) -> str:
    """The text that takes the first option of every choice."""
    while "[" in pattern:
        pattern = INNERMOST_CHOICE.sub(lambda match: match[1].split("|")[0], pattern)
    return " ".join(pattern.split())
