"""Can a SmolVLM read `prompt.difference` before any training? python -m benchmarks.reading MODEL SIDE...

SIDE is that of the one tile into which the picture is scaled, in pixels: a multiple of 64.
"""

import re
import sys
import time
from statistics import fmean
from typing import Any

from PIL.Image import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from web2code_gym.training.trl import TrlTasks

ENV = {"varied": True, "operators": ["reword"], "difficulty": "easy", "excerpt": 200, "turns": 1}
TURNS, PIXELS_TO_A_TOKEN = 30, 64
QUESTION = [{"type": "image"}, {"type": "text", "text": "What does the text say?"}]
# Left to begin its answer itself, the model often tells a story instead.
OPENING = ' The text says "'


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def examples() -> list[tuple[Image, set[str]]]:
    """Pictures of training turns, each with the words that its repair takes out and puts in."""
    with TrlTasks(env=ENV, prompt={"difference": 4}) as tasks:
        rows = list(tasks.dataset("sft", TURNS, short_labels=True))
    found = []
    for row in rows:
        search, replace = row["completion"][0]["content"][0]["text"].split("\n=======\n")
        found.append((row["images"][0], (words(search) ^ words(replace)) - {"search", "replace"}))
    return found


def main() -> None:
    name, sides = sys.argv[1], map(int, sys.argv[2:])
    pictures, wanted = zip(*examples(), strict=True)
    loader: Any = AutoProcessor
    model: Any = AutoModelForImageTextToText.from_pretrained(name, dtype="float32")
    for side in sides:
        size, tokens = {"longest_edge": side}, (side // PIXELS_TO_A_TOKEN) ** 2
        processor = loader.from_pretrained(
            name, do_image_splitting=False, size=size, max_image_size=size, image_seq_len=tokens
        )
        text = processor.apply_chat_template(
            [{"role": "user", "content": QUESTION}], add_generation_prompt=True
        )
        inputs = processor(
            text=[text + OPENING] * TURNS, images=[[each] for each in pictures], return_tensors="pt"
        )
        start = time.process_time()
        answers = model.generate(**inputs, max_new_tokens=24, do_sample=False)
        seconds = (time.process_time() - start) / TURNS
        said = processor.batch_decode(answers[:, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        shares = [len(words(text) & each) / len(each) for text, each in zip(said, wanted, strict=True)]
        print(
            f"{side} px, {tokens} tokens: {fmean(shares):.0%} of the words, all of them in "
            f"{shares.count(1)} of {TURNS} pictures, {seconds:.1f} CPU-seconds each"
        )


if __name__ == "__main__":
    main()
