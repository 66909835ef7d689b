"""The tokenizer and its chat template, and the text that they make of an example."""

from collections.abc import Iterable

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

from examples import MESSAGES, Example

SIZE = 2048
SPECIAL = ["<|pad|>", "<|end|>", "<|mask|>", "<|user|>", "<|assistant|>"]
PAD, END, MASK = range(3)
CHAT_TEMPLATE = (
    "{% for message in messages %}<|{{ message.role }}|>{{ message.content }}"
    "{% if message.role == 'assistant' %}<|end|>{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
# Words, single digits, runs of punctuation, and line breaks with their indent.
PIECES = r"[ _]?\p{L}+| ?\p{N}| ?[^\s\p{L}\p{N}]+|\n+ *|\s"


def train_tokenizer(examples: Iterable[Example]) -> Tokenizer:
    """Byte-level BPE. The text that the page puts before or after every request is one token, schema included."""
    fixed = [part.rstrip(" ") for task in MESSAGES.values() for part in task["message"].split("{prompt}") if part]
    added = ["<think>", "</think>", *fixed]
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(PIECES), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=SIZE - len(added),
        special_tokens=SPECIAL,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    texts = (
        f"{' ' * (each.language == 'sql')}{each.prompt}\n{each.thinking}{answer_text(each, True)}" for each in examples
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_tokens([AddedToken(text, normalized=False) for text in added])
    return tokenizer


def prompt_text(language: str, prompt: str, thinking: bool) -> str:
    """All that the page gives the model. It opens the code fence itself, unless the model is to think first."""
    task = MESSAGES[language]
    return f"<|user|>{task['message'].replace('{prompt}', prompt)}<|assistant|>{'' if thinking else task['opening']}"


def answer_text(example: Example, thinking: bool) -> str:
    """What the model writes after any thinking part, up to the end token."""
    opening = f"\n\n{MESSAGES[example.language]['opening']}" if thinking else ""
    return f"{opening}{example.code}\n```"
