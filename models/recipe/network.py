"""The model, a small Qwen3, with a forward pass made for training on a CPU."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from transformers import Qwen3Config, Qwen3ForCausalLM

from batches import BLOCK_SIZE, NO_LOSS, Batch
from vocabulary import END, MASK, PAD, SIZE

HEAD_SIZE = 32


def new_model() -> Qwen3ForCausalLM:
    """Untrained weights."""
    config = Qwen3Config(
        vocab_size=SIZE,
        hidden_size=128,
        intermediate_size=384,
        num_hidden_layers=4,
        num_attention_heads=4,
        num_key_value_heads=4,
        head_dim=HEAD_SIZE,
        max_position_embeddings=2048,
        rope_parameters={"rope_type": "default", "rope_theta": 1000.0},
        initializer_range=0.04,
        tie_word_embeddings=True,
        eos_token_id=END,
        pad_token_id=PAD,
        mask_token_id=MASK,
        block_diffusion={"family": "clover", "block_size": BLOCK_SIZE},
    )
    return Qwen3ForCausalLM(config)


def losses(model: Qwen3ForCausalLM, batch: Batch) -> tuple[Tensor, Tensor]:
    """The mean loss on next tokens and on masked slots. The head runs only where there is a target."""
    hidden = model.model.embed_tokens(batch.ids)
    cos, sin = (part[:, :, None] for part in model.model.rotary_emb(hidden, batch.positions))
    bias = torch.where(batch.sees, 0.0, -1e4).bfloat16()[:, None]
    scored = batch.targets != NO_LOSS
    with torch.autocast("cpu", torch.bfloat16):
        for layer in model.model.layers:
            hidden = _layer(layer, hidden, cos, sin, bias)
        loss = _head(model.lm_head.weight, model.model.norm(hidden[scored]), batch.targets[scored])
    is_slot = batch.is_slot[scored]
    return loss[~is_slot].mean(), loss[is_slot].mean()


@torch.compile(dynamic=True)
def _head(weight: Tensor, hidden: Tensor, targets: Tensor) -> Tensor:
    return F.cross_entropy(F.linear(hidden, weight), targets, reduction="none")


@torch.compile(dynamic=True)
def _layer(layer: nn.Module, hidden: Tensor, cos: Tensor, sin: Tensor, bias: Tensor) -> Tensor:
    """Qwen3's layer. In bf16 on a CPU, attention by plain products trains four times as fast as the fused kernel."""
    attention = layer.self_attn
    normed = layer.input_layernorm(hidden)
    query, key, value = (
        project(normed).unflatten(-1, (-1, HEAD_SIZE))
        for project in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    query = _rotate(attention.q_norm(query), cos, sin).transpose(1, 2) * HEAD_SIZE**-0.5
    key = _rotate(attention.k_norm(key), cos, sin).transpose(1, 2)
    mixed = (query @ key.mT + bias).softmax(-1) @ value.transpose(1, 2)
    hidden = hidden + attention.o_proj(mixed.transpose(1, 2).flatten(2))
    return hidden + layer.mlp(layer.post_attention_layernorm(hidden))


def _rotate(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    first, second = heads.chunk(2, -1)
    return heads * cos + torch.cat([-second, first], -1) * sin
