"""Draws examples from the task files, on one side or the other of the split."""

import builtins
import hashlib
import json
import keyword
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import Template, ascii_lowercase
from typing import Any

import phrasing
from grammar import draw, inline, plainest

HERE = Path(__file__).parent
MESSAGES: dict[str, dict[str, str]] = json.loads((HERE / "messages.json").read_text())
BOOKS: dict[str, dict[str, Any]] = {
    language: tomllib.loads((HERE / "tasks" / f"{language}.toml").read_text()) for language in MESSAGES
}

HELD_OUT_ONE_IN = 8
ATTEMPTS_PER_TASK = 500
NAMED_SHARE = 0.2
SLIP_SHARE = 0.15
NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
NAME_WORDS = """add apply calc check compute convert count double find first foo bar func get go helper is last list
main make max mean min my number plus process result reverse run solve solution sort square string sum test text times
total value word f g fn two nums numbers items""".split()
TASK_WORDS = sorted(set(re.findall(r"(?<![\\\w])[a-z]{3,9}\b", str(BOOKS))))


@dataclass(frozen=True)
class Example:
    """A request with one right answer. `test` is Python's asserts, or empty for SQL, where `code` is the gold query."""

    language: str
    prompt: str
    thinking: str
    code: str
    test: str


def is_held_out(*parts: object) -> bool:
    """The side of the split on which a wording, or a task with its parameters, lies. It depends on no seed."""
    return hashlib.sha256(repr(parts).lower().encode()).digest()[0] % HELD_OUT_ONE_IN == 0


def draw_example(language: str, random: Random, held_out: bool = False) -> Example:
    """An example of a random task. Tasks with parameters have more to learn, so training sees them twice as often."""
    tasks = BOOKS[language]["tasks"]
    weights = [2 if "$" in task["ask"][0] and not held_out else 1 for task in tasks.values()]
    while True:
        [name] = random.choices(list(tasks), weights)
        named = language == "python" and random.random() < NAMED_SHARE
        for _ in range(ATTEMPTS_PER_TASK):
            if example := _attempt(language, name, named, random, held_out):
                return example


def _attempt(language: str, name: str, named: bool, random: Random, held_out: bool) -> Example | None:
    """None if the draw fell on the wrong side of the split."""
    book = BOOKS[language]
    task = book["tasks"][name]
    wording = draw(inline(random.choice(task["ask"]), book["words"]), random)
    if is_held_out(wording) != held_out:
        return None
    if not held_out and random.random() < SLIP_SHARE:
        wording = phrasing.with_slip(wording, random)
        if is_held_out(wording):
            return None

    values, said = _parameters(book, wording, random)
    if named:
        values["name"] = said["name"] = _function_name(random)
    # A task with only a handful of combinations keeps them all, or it could never learn the missing one.
    if named or len(values) > 1 or "k" in values:
        if is_held_out(name, sorted(values.items())) != held_out:
            return None

    code = random.choice(task["code"])
    if language == "python":
        code = f"def $name{code}"
        request = phrasing.python_request(wording, named, random)
        thinking = phrasing.python_thinking(plainest(inline(task["ask"][0], book["words"])), task["think"], random)
    else:
        request = phrasing.sql_request(wording, random)
        thinking = phrasing.sql_thinking(code, task["think"], random)
    checks = task.get("test", []) + ["candidate.__name__ == '$name'"] * named
    test = "".join(f"assert {check}\n" for check in checks)
    filled = (Template(text).substitute({"name": name} | values) for text in (thinking, code, test))
    return Example(language, phrasing.typed(Template(request).substitute(said), random), *filled)


def _parameters(book: dict[str, Any], wording: str, random: Random) -> tuple[dict[str, str], dict[str, str]]:
    """For each `$parameter` of a wording, its value in code and how the request says it."""
    values: dict[str, str] = {}
    said: dict[str, str] = {}
    for key in re.findall(r"\$(\w+)", wording):
        if key in book["numbers"]:
            number = random.randint(*random.choice(book["numbers"][key]))
            values[key] = str(number) + (
                f".{random.randint(1, 9)}" if key == "price" and random.random() < 0.25 else ""
            )
            in_words = values[key].isdigit() and number < len(NUMBER_WORDS) and random.random() < 0.3
            said[key] = NUMBER_WORDS[number] if in_words else values[key]
        else:
            values[key], pattern = random.choice(list(book["choices"][key].items()))
            said[key] = draw(inline(pattern, book["words"]), random)
    return values, said


def _function_name(random: Random) -> str:
    """Up to three words. Some are rare or made up, so that the model learns to copy a name and not to recall it."""
    while True:
        made_up = "".join(random.choices(ascii_lowercase, k=random.randint(2, 5)))
        pools = random.choices([NAME_WORDS, TASK_WORDS, [made_up]], [5, 4, 1], k=random.choice([1, 1, 2, 2, 2, 3]))
        name = "_".join(map(random.choice, pools))
        if not keyword.iskeyword(name) and not hasattr(builtins, name):
            return name
