"""SmolVLM behind a real `transformers serve`. Run as a script, it only downloads the model."""

from pathlib import Path

from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def download() -> Path:
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))


if __name__ == "__main__":
    download()
