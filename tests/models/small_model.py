"""SmolVLM behind a real `transformers serve` on loopback.

`python tests/models/small_model.py` downloads the model. With a port after it, it also serves it.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def download():
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))


@contextmanager
def serving(port=0, *options):
    """Yields the base URL, once the server answers."""
    with tempfile.TemporaryDirectory() as scratch:
        _copy_without_image_splitting(download(), Path(scratch, MODEL))
        command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu"]
        command += ["--dtype", _quickest_dtype(), "--host", "127.0.0.1", "--port", str(port), *options]
        environment = {**os.environ, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
        log = Path(scratch, "log")
        with log.open("wb") as out:
            server = subprocess.Popen(command, cwd=scratch, env=environment, stdout=out, stderr=out)
        try:
            yield f"{_address(server, log)}/v1"
        finally:
            server.kill()
            server.wait()


def _copy_without_image_splitting(source, folder):
    """Splitting turns each picture into a dozen or more. One tile of 320 px still shows a heading."""
    folder.mkdir(parents=True)
    tile = {"longest_edge": 320}
    changes = {
        "preprocessor_config.json": {"do_image_splitting": False, "size": tile, "max_image_size": tile},
        "processor_config.json": {"image_seq_len": (320 // 64) ** 2},
    }
    for file in source.iterdir():
        if file.name in changes:
            (folder / file.name).write_text(json.dumps(json.loads(file.read_bytes()) | changes[file.name]))
        else:
            (folder / file.name).symlink_to(file)


def _quickest_dtype():
    """bfloat16 crawls on a processor that has no instructions for it."""
    processor = Path("/proc/cpuinfo")
    return "bfloat16" if processor.exists() and "avx512_bf16" in processor.read_text() else "float32"


def _address(server, log):
    while not (found := re.search(r"running on (http://127\.0\.0\.1:\d+) ", log.read_text(errors="replace"))):
        try:
            server.wait(0.2)
        except subprocess.TimeoutExpired:
            continue
        raise RuntimeError(f"transformers serve ended:\n{log.read_text(errors='replace')}")
    return found[1]


if __name__ == "__main__":
    download()
    if sys.argv[1:]:
        with serving(sys.argv[1]) as url:
            input(f"Serving {MODEL} at {url}. Enter stops it.\n")
