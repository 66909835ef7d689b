"""Scores a checkpoint on the held-out tasks, greedily, with the stock Transformers model in float32."""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import Qwen3ForCausalLM

from checkpoint import POCKET
from examples import MESSAGES
from held_out import FILE
from scoring import is_right
from vocabulary import END, MASK, prompt_text

BUDGET = 160

Decoder = Callable[[Qwen3ForCausalLM, list[int]], tuple[list[int], int]]
"""Gives the answer to a prompt, and the number of model passes that the page needs for it."""


def by_tokens(model: Qwen3ForCausalLM, prompt: list[int]) -> tuple[list[int], int]:
    """One pass for each token."""
    answer: list[int] = []
    cache = None
    while END not in answer and len(answer) < BUDGET:
        output = model(torch.tensor([answer[-1:] or prompt]), cache=cache)
        cache = output.cache
        answer.append(int(output.logits[0, -1].argmax()))
    return answer, len(answer)


def by_blocks(model: Qwen3ForCausalLM, prompt: list[int], size: int, threshold: float) -> tuple[list[int], int]:
    """LowConfidence. Before its previews, each block costs one pass to read the prompt or commit the last block."""
    answer: list[int] = []
    passes = 0
    while END not in answer and len(answer) < BUDGET:
        passes += 1
        committed = torch.tensor(prompt + answer)
        block = torch.full((size,), MASK)
        sees = torch.ones(len(committed) + size, len(committed) + size, dtype=torch.bool).tril()
        sees[-size:] = True
        while (pending := block == MASK).any():
            passes += 1
            ids = torch.cat([committed, block])[None]
            logits = model(ids, attention_mask=sees[None, None], logits_to_keep=size, use_cache=False).logits[0]
            logits[:, MASK] = -torch.inf
            confidence, picks = logits.softmax(-1).max(-1)
            filled = pending & (confidence > threshold)
            filled[(confidence * pending).argmax()] = True
            block[filled] = picks[filled]
        answer += block.tolist()
    return answer[: answer.index(END) + 1] if END in answer else answer, passes


@torch.inference_mode()
def evaluate(folder: Path, file: Path, decoders: dict[str, Decoder], show_wrong: bool) -> None:
    """Prints a line for each decoder, without thinking and with it."""
    model = Qwen3ForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tasks = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    for name, decode in decoders.items():
        for thinking in (False, True):
            right = tokens = passes = 0
            for task in tasks:
                ids, used = decode(model, tokenizer.encode(prompt_text(task["task"], task["prompt"], thinking)).ids)
                text = tokenizer.decode(ids)
                answer = text.partition("</think>")[2] if thinking else MESSAGES[task["task"]]["opening"] + text
                if is_right(task, answer):
                    right += 1
                elif show_wrong:
                    print(f"  {task['prompt']!r} -> {text!r}")
                tokens += len(ids)
                passes += used
            print(
                f"{name}{', thinking' * thinking}: {right} of {len(tasks)} right, "
                f"{tokens / len(tasks):.1f} tokens an answer, {tokens / passes:.2f} a pass",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=POCKET)
    parser.add_argument("--tasks", type=Path, default=FILE)
    parser.add_argument("--block-sizes", type=int, nargs="*", default=[32])
    parser.add_argument("--thresholds", type=float, nargs="*", default=[0.95])
    parser.add_argument("--show-wrong", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(1)
    blocks = {
        f"blocks of {size} at {threshold}": partial(by_blocks, size=size, threshold=threshold)
        for size in options.block_sizes
        for threshold in options.thresholds
    }
    evaluate(options.model, options.tasks, {"token by token": by_tokens, **blocks}, options.show_wrong)
