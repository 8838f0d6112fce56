"""Holds our requests against vLLM's own validator, which needs no GPU. Install vLLM apart, then:

python tests/training/check_with_vllm.py MODEL http://127.0.0.1:8000/v1
"""

import json
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import gymnasium

from web2code_gym.models import Endpoint
from web2code_gym.models.sampling import Sampler, is_overflow
from web2code_gym.training import chat_messages


def verdict(messages, seeds=(1,), temperature=0, **changes):
    endpoint = Endpoint(model=sys.argv[1], base_url=sys.argv[2], temperature=temperature, max_tokens=256)
    body = Sampler(endpoint, top_p=0.9, tokens=True, patience=0).request(messages, seeds) | changes
    address = f"{endpoint.base_url}/chat/completions/render"
    try:
        with urlopen(
            Request(address, json.dumps(body).encode(), {"Content-Type": "application/json"})
        ) as reply:
            taken = json.load(reply)["sampling_params"]
    except HTTPError as error:
        return "overflow" if is_overflow(error.read().decode()) else "refused"
    understood = (taken.get("n", 1), taken["seed"], taken["max_tokens"]) == (len(seeds), seeds[0], 256)
    return "taken" if understood and taken["logprobs"] is not None else f"misread as {taken}"


def main():
    with gymnasium.make("web2code_gym:MTWeb2Code-micro-v0", excerpt=1500) as env:
        seen, _ = env.reset(seed=0)
    earlier, one = [(seen, "An answer with <image> in it.")], chat_messages(seen)
    cases = {
        "greedy": (verdict(one), "taken"),
        "a group of 4": (verdict(one, (1, 2, 3, 4), 1), "taken"),
        "cropped and shrunk": (verdict(chat_messages(seen, crop=0, max_pixels=40_000)), "taken"),
        "history as text": (verdict(chat_messages(seen, earlier, history="text")), "taken"),
        "full history": (verdict(chat_messages(seen, earlier, history="full")), "taken"),
        "too long": (verdict(chat_messages(seen | {"excerpt": "<p>1 2 3" * 200_000})), "overflow"),
        "a wrong request, as a control": (verdict(one, top_p=7), "refused"),
    }
    for name, (found, _) in cases.items():
        print(f"{name}: {found}")
    sys.exit(any(found != wanted for found, wanted in cases.values()))


if __name__ == "__main__":
    main()
