"""Downloads a SmolLM2 model (Hugging Face, Apache-2.0) and saves it in the format llama.cpp loads.

Usage: smollm_to_gguf.py MODEL_ID FILE
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy
import safetensors
from harness import scratch
from huggingface_hub import hf_hub_download

QUANTISED = gguf.GGMLQuantizationType.Q8_0


def describe(writer: Any, config: Any) -> None:
    for add, key in (
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])


def add_vocabulary(writer: Any, folder: Path, tokenizer: Any) -> None:
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer: Any, file: Path, config: Any) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    # Transformers pairs row i of a head with row i + head/2 for rotation; llama.cpp pairs neighbours.
    paired = [row for low in range(head // 2) for row in (low, low + head // 2)]
    for original, tensor in safetensors.deserialize(file.read_bytes()):
        packed = numpy.frombuffer(tensor["data"], numpy.uint8)
        weights = gguf.dequantize(packed, gguf.GGMLQuantizationType.BF16).reshape(tensor["shape"])
        name = names.get_name(original.removesuffix(".weight")) + ".weight"
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = weights[[start + row for start in range(0, len(weights), head) for row in paired]]
        if weights.ndim == 2:
            writer.add_tensor(name, gguf.quantize(weights, QUANTISED), raw_dtype=QUANTISED)
        else:
            writer.add_tensor(name, weights)


def main(model: str, target: str) -> None:
    with scratch() as folder:
        for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
            hf_hub_download(model, file, local_dir=folder)
        config = json.loads((folder / "config.json").read_bytes())
        writer = gguf.GGUFWriter(target, "llama")
        describe(writer, config)
        add_vocabulary(writer, folder, json.loads((folder / "tokenizer.json").read_bytes()))
        add_weights(writer, folder / "model.safetensors", config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
