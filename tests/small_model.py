"""SmolLM2 behind a real `llama-server`. Run it alone to keep the server up on a port."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import httpx
from huggingface_hub import cached_assets_path, snapshot_download
from needs import need_model, need_program
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def as_gguf():
    """The hub has the model as safetensors, and llama.cpp reads only its own format."""
    path = cached_assets_path("gpdial", "tests") / "smollm2-360m.gguf"
    if path.exists():
        return path
    need_model(MODEL)
    folder = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_text())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    writer = gguf.GGUFWriter(path.with_suffix(".part"), "llama")
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    tokens = sorted(vocabulary := tokenizer["model"]["vocab"], key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if x in special else gguf.TokenType.NORMAL for x in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        array, kind = (
            tensor.float().numpy(),
            gguf.GGMLQuantizationType.Q8_0 if tensor.ndim > 1 else None,
        )
        if count := heads.get(name.split(".")[-2]):  # it pairs each head's rotated dimensions
            array = array.reshape(count, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
        array = gguf.quantize(array, kind) if kind else array
        writer.add_tensor(names.get_name(name, (".weight",)), array, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path.with_suffix(".part").rename(path)


@contextmanager
def serving(port, threads=1):
    program = need_program("llama-server")
    command = [program, "-m", as_gguf(), "--port", port, "-t", threads, "-c", 4096, "-np", 1]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(list(map(str, command)), stdout=quiet, stderr=quiet) as server:
        try:
            while server.poll() is None and not _is_up(port):
                time.sleep(0.2)
            assert server.poll() is None, "llama-server did not start"
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_up(port):
    with suppress(httpx.TransportError):
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


if __name__ == "__main__":
    with serving(int(sys.argv[1]), threads=2) as address:
        print(address, flush=True)
        time.sleep(24 * 3600)
