"""Write the answers that transformers' beam search gives in float32.

    uv run --with torch --with transformers tests/model/make_beam_fixtures.py tiny
    uv run --with torch --with transformers tests/model/make_beam_fixtures.py 360M [FOLDER]
"""

import json
import sys
from itertools import cycle, product
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

FIXTURES = Path(__file__).parent / "fixtures"
TINY_RULES = [
    {},
    {"repetition_penalty": 1.4},
    {"no_repeat_ngram_size": 2},
    {"repetition_penalty": 1.2, "no_repeat_ngram_size": 3, "min_new_tokens": 5},
]
PROMPTS = [
    ("What is the capital of Australia?", 2, {}),
    ("Write a Python function that reverses a string.", 3, {}),
    ("Name three primary colours.", 4, {}),
    ("Translate 'good morning' into French.", 5, {}),
    ("Explain in one sentence what a hash table is.", 2, {"length_penalty": 2.0}),
    ("Write an SQL query that counts the rows of the table users.", 3, {"length_penalty": 0.0}),
    ("Write a haiku about rain.", 4, {"repetition_penalty": 1.2}),
    ("Why is the sky blue?", 5, {"no_repeat_ngram_size": 3}),
    ("Give me a name for a pet tortoise.", 3, {"length_penalty": -0.5}),
    ("Tell a very short story about a lighthouse.", 4, {"length_penalty": 0.6}),
]


def search(model, prompt_ids: list[int], settings: dict, stop_ids: list[int]) -> dict:
    ids = torch.tensor([prompt_ids])
    output = model.generate(
        ids,
        attention_mask=torch.ones_like(ids),
        do_sample=False,
        eos_token_id=[model.generation_config.eos_token_id, *stop_ids],
        return_dict_in_generate=True,
        output_scores=True,
        **settings,
    )
    return {
        "settings": {**settings, "stop_token_ids": stop_ids},
        "promptIds": prompt_ids,
        "answerIds": output.sequences[0, len(prompt_ids) :].tolist(),
        "score": output.sequences_scores[0].item(),
        "rounds": len(output.scores),
    }


def write(name: str, cases: list[dict]) -> None:
    (FIXTURES / name).write_text("".join(json.dumps(case, separators=(",", ":")) + "\n" for case in cases))


def tiny() -> None:
    """A random model never ends its answer, so tokens that it likes are made stop tokens."""
    model = AutoModelForCausalLM.from_pretrained(FIXTURES / "llama", dtype=torch.float32)
    torch.manual_seed(0)
    cases = []
    grid = product([2, 3, 5], [-1.0, 0.0, 1.0, 2.0], TINY_RULES)
    for (num_beams, length_penalty, rules), stops in zip(grid, cycle([1, 3, 0, 2, 1])):
        prompt_ids = torch.randint(3, 320, (6,)).tolist()
        settings = {"num_beams": num_beams, "length_penalty": length_penalty, "max_new_tokens": 16, **rules}
        endless = search(model, prompt_ids, settings, [])["answerIds"]
        cases.append(search(model, prompt_ids, settings, sorted(set(endless[6 : 6 + stops]) - {2})))
    write("beams-tiny.jsonl", cases)


def smol(source: str = "HuggingFaceTB/SmolLM2-360M-Instruct") -> None:
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    cases = []
    for prompt, num_beams, rules in PROMPTS:
        inputs = tokenizer.apply_chat_template(
            [{"role": "user", "content": prompt}], add_generation_prompt=True, return_dict=True
        )
        settings = {"num_beams": num_beams, "max_new_tokens": 40, **rules}
        cases.append({"prompt": prompt, **search(model, inputs["input_ids"], settings, [])})
    write("beams-360M.jsonl", cases)


if __name__ == "__main__":
    {"tiny": tiny, "360M": smol}[sys.argv[1]](*sys.argv[2:])
