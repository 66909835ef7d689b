"""The tasks that the model is scored on and never trained on."""

import json
import re
from functools import cache
from random import Random

from examples import HERE, MESSAGES, Example, draw_example
from scoring import rows_of

SEED = 11
PER_LANGUAGE = 100
FILE = HERE / "held-out.jsonl"


def words_of(prompt: str) -> str:
    """A prompt without its letter case and punctuation."""
    return " ".join(re.findall(r"\w+", prompt.lower()))


@cache
def held_out_examples() -> dict[str, Example]:
    """Examples from the held-out side of the split, by `words_of` their prompts."""
    random = Random(SEED)
    examples: dict[str, Example] = {}
    for count, language in enumerate(MESSAGES, 1):
        while len(examples) < count * PER_LANGUAGE:
            example = draw_example(language, random, held_out=True)
            # Many wrong queries would match a gold query that finds nothing.
            if language == "python" or rows_of(example.code) not in ([], [(0,)], [(None,)]):
                examples[words_of(example.prompt)] = example
    return examples


def write_held_out() -> None:
    """One line for each task: its prompt, and asserts on `candidate` or a gold query."""
    lines = (
        {"task": each.language, "prompt": each.prompt} | ({"test": each.test} if each.test else {"gold": each.code})
        for each in held_out_examples().values()
    )
    FILE.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), encoding="utf-8")
