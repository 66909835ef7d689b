"""Writes the model as an ordinary Hugging Face checkpoint."""

import json
from pathlib import Path

from safetensors.torch import save_file
from tokenizers import Tokenizer
from transformers import Qwen3ForCausalLM

from vocabulary import CHAT_TEMPLATE, END, MASK, PAD, SPECIAL

POCKET = Path(__file__).parent.parent / "pocket"


def save(model: Qwen3ForCausalLM, tokenizer: Tokenizer, folder: Path) -> None:
    """Weights are stored as float16. The head is the embedding, so it is left out."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: weight.detach().half() for name, weight in model.named_parameters()}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    configs = {
        "config.json": model.config.to_diff_dict() | {"architectures": [type(model).__name__], "dtype": "float16"},
        "tokenizer_config.json": {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "eos_token": SPECIAL[END],
            "pad_token": SPECIAL[PAD],
            "mask_token": SPECIAL[MASK],
            "chat_template": CHAT_TEMPLATE,
        },
    }
    for name, config in configs.items():
        (folder / name).write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")
