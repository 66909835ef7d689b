"""Trains the tokenizer and the model from a seed, and writes the checkpoint and the held-out tasks."""

import argparse
import time
from pathlib import Path
from random import Random

import torch

from batches import batches, draw_training_example
from checkpoint import POCKET, save
from held_out import write_held_out
from network import losses, new_model
from vocabulary import train_tokenizer

SEED = 7
STEPS = 12_000
BATCH_SIZE = 24
TOKENIZER_EXAMPLES = 20_000
WARM_UP_STEPS = 50
DECAY_SHARE = 0.6
REPORT_EVERY = 100


def train(steps: int, folder: Path) -> None:
    """Muon moves the layers' matrices and AdamW the rest. The checkpoint is rewritten at each report."""
    torch.manual_seed(SEED)
    random = Random(SEED)
    tokenizer = train_tokenizer([draw_training_example(random) for _ in range(TOKENIZER_EXAMPLES)])
    model = new_model()
    matrices = [weight for name, weight in model.named_parameters() if "_proj" in name]
    others = [weight for name, weight in model.named_parameters() if "_proj" not in name]
    optimizers = [
        torch.optim.Muon(matrices, lr=3e-3, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, lr=4e-3, betas=(0.9, 0.98), weight_decay=0, fused=True),
    ]

    def rate(step: int) -> float:
        return min((step + 1) / WARM_UP_STEPS, 1, (steps - step) / (steps * DECAY_SHARE))

    schedules = [torch.optim.lr_scheduler.LambdaLR(optimizer, rate) for optimizer in optimizers]
    recent, tokens = torch.zeros(2), 0
    for step, batch in zip(range(1, steps + 1), batches(tokenizer, BATCH_SIZE, random)):
        both = torch.stack(losses(model, batch))
        both.sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        for optimizer, schedule in zip(optimizers, schedules):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        recent += both.detach() / REPORT_EVERY
        tokens += batch.ids.numel()
        if step % REPORT_EVERY == 0:
            print(
                f"step {step}: next-token loss {recent[0]:.4f}, slot loss {recent[1]:.4f}, "
                f"{tokens:,} tokens, {time.process_time():.0f} s of CPU",
                flush=True,
            )
            recent.zero_()
            save(model, tokenizer, folder)
    save(model, tokenizer, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--out", type=Path, default=POCKET)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    write_held_out()
    train(options.steps, options.out)
