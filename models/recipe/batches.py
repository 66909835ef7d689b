"""Lays examples out so that one forward pass trains both ways of decoding.

A row is the prompt, the answer, and then the answer again in partly masked blocks. The first two parts are causal and
predict the next token. A block has the positions of its part of the answer, sees the real tokens before that part and
all of itself, and predicts its own masked slots.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from examples import Example, draw_example
from held_out import held_out_examples, words_of
from vocabulary import END, MASK, PAD, answer_text, prompt_text

BLOCK_SIZE = 32
BLOCK_SIZES = [BLOCK_SIZE] * 7 + [16, 8, 4]
PYTHON_SHARE = 0.55
THINKING_SHARE = 0.4
CUT_SHARE = 0.25
FULLY_MASKED_SHARE = 0.3
BATCHES_PER_SORT = 16
NO_LOSS = -100


@dataclass(frozen=True)
class Batch:
    """`sees[row, i, j]` says whether token i attends to token j. The other fields have one value for each token."""

    ids: Tensor
    positions: Tensor
    targets: Tensor
    is_slot: Tensor
    sees: Tensor


def draw_training_example(random: Random) -> Example:
    """An example in either language. Two wordings can make the same prompt, so held-out prompts are checked for too."""
    while True:
        example = draw_example("python" if random.random() < PYTHON_SHARE else "sql", random)
        if words_of(example.prompt) not in held_out_examples():
            return example


def batches(tokenizer: Tokenizer, size: int, random: Random) -> Iterator[Batch]:
    """Endless batches of fresh examples. Rows of like length go together, so that little is padding."""
    while True:
        rows = [_row(draw_training_example(random), tokenizer, random) for _ in range(size * BATCHES_PER_SORT)]
        rows.sort(key=lambda row: row.shape[1])
        for start in random.sample(range(0, len(rows), size), BATCHES_PER_SORT):
            yield _collate(rows[start : start + size])


def _tokens(example: Example, tokenizer: Tokenizer, random: Random) -> tuple[list[int], list[int], range]:
    """The prompt, the answer, and the places in the answer of close tokens that the think-end ramp forced."""
    thinks = random.random() < THINKING_SHARE
    prompt = tokenizer.encode(prompt_text(example.language, example.prompt, thinks)).ids
    answer = [*tokenizer.encode(answer_text(example, thinks)).ids, END]
    if not thinks:
        return prompt, answer, range(0)
    *thought, close = tokenizer.encode(f"<think>\n{example.thinking}\n</think>").ids
    if random.random() >= CUT_SHARE:
        return prompt, [*thought, close, *answer], range(0)
    cut = random.randrange(len(thought))
    # In a block the ramp raises every slot at once, so it can force a run of close tokens, often to the block's end.
    room = BLOCK_SIZE - cut % BLOCK_SIZE
    closes = random.choice([1, 1, 1, random.randint(1, room), room])
    return prompt, [*thought[:cut], *[close] * closes, *answer], range(cut, cut + closes)


def _row(example: Example, tokenizer: Tokenizer, random: Random) -> np.ndarray:
    """Ids, positions, targets, and for each slot the position at which its block starts (0 for a real token)."""
    prompt, answer, forced = _tokens(example, tokenizer, random)
    ids = prompt + answer[:-1]
    positions = list(range(len(ids)))
    targets = [NO_LOSS] * (len(prompt) - 1) + [NO_LOSS if at in forced else token for at, token in enumerate(answer)]
    starts = [0] * len(ids)

    size = random.choice(BLOCK_SIZES)
    answer += [END] * (-len(answer) % size)
    for start in range(0, len(answer), size):
        rate = 1 if random.random() < FULLY_MASKED_SHARE else random.uniform(0.1, 1)
        for at in range(start, start + size):
            masked = at not in forced and random.random() < rate
            ids.append(MASK if masked else answer[at])
            targets.append(answer[at] if masked else NO_LOSS)
            positions.append(len(prompt) + at)
            starts.append(len(prompt) + start)
    return np.array([ids, positions, targets, starts])


def _collate(rows: list[np.ndarray]) -> Batch:
    length = -(-rows[-1].shape[1] // 16) * 16
    table = np.empty((4, len(rows), length), dtype=np.int64)
    # Padding lies at a position after all others, where nothing real sees it.
    table[:] = np.array([PAD, length, NO_LOSS, 0])[:, None, None]
    for index, row in enumerate(rows):
        table[:, index, : row.shape[1]] = row
    ids, positions, targets, starts = table
    is_slot = starts > 0
    horizon = np.where(is_slot, starts, positions + 1)[:, :, None]
    sees = np.where(is_slot[:, None], starts[:, None] == starts[:, :, None], positions[:, None] < horizon)
    return Batch(*map(torch.from_numpy, (ids, positions, targets, is_slot, sees)))
