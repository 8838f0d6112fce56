"""A run stops where vLLM would read another prompt than the trainer, or has broken an answer off."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from real_vllm.processes import break_off_an_answer, serving
from transformers import AutoProcessor
from trl import GRPOConfig, GRPOTrainer
from trl.generation.vllm_client import VLLMClient
from trl.generation.vllm_generation import VLLMGeneration

from web2code_gym import ConfigError, ModelError
from web2code_gym.training.trl import TrlTasks
from web2code_gym.training.trl.vllm_prompts import PictureTokens

PICTURES = [Image.new("RGB", (320, 200), "red"), Image.new("RGB", (96, 128), "blue")]
pytestmark = pytest.mark.timeout(1500)


def generation(model, folder, **options):
    arguments = GRPOConfig(
        folder, use_cpu=True, bf16=False, use_vllm=True, max_completion_length=4, **options
    )
    with TrlTasks() as tasks:
        return GRPOTrainer(str(model), tasks.reward, arguments, tasks.dataset("grpo")).vllm_generation


def prompt(processor, text="Mend it."):
    content = [*({"type": "image", "image": each} for each in PICTURES), {"type": "text", "text": text}]
    chat = [{"role": "user", "content": content}]
    return processor.apply_chat_template([chat], add_generation_prompt=True, tokenize=True)


def smaller_pictures(model):
    return AutoProcessor.from_pretrained(model, size={"shortest_edge": 1024, "longest_edge": 8192})


@pytest.fixture(scope="module")
def colocated(qwen, tmp_path_factory):
    return generation(qwen, tmp_path_factory.mktemp("run"), vllm_mode="colocate", vllm_max_model_length=512)


def test_trl_alone_has_the_pictures_expanded_twice(colocated):
    ids = prompt(colocated.processing_class)
    assert len(VLLMGeneration.generate(colocated, ids, [PICTURES], 1)[0][0]) > len(ids[0])
    assert colocated.generate(ids, [PICTURES], 1)[0] == ids


def test_a_processor_that_vllm_lacks_is_refused(colocated, qwen, monkeypatch):
    other = smaller_pictures(qwen)
    monkeypatch.setattr(colocated, "_picture_tokens", PictureTokens(other))
    with pytest.raises(ModelError, match="read different prompts"):
        colocated.generate(prompt(other), [PICTURES], 1)


def test_a_prompt_that_does_not_fit_names_the_setting(colocated):
    with pytest.raises(ConfigError, match="vllm_max_model_length"):
        colocated.generate(prompt(colocated.processing_class, "word " * 512), [PICTURES], 1)


def served(model, address, folder, monkeypatch):
    monkeypatch.setattr(VLLMClient, "init_communicator", lambda *_, **__: None)
    return generation(model, folder, vllm_mode="server", vllm_server_base_url=address)


def test_a_server_with_another_processor_is_refused(qwen, tmp_path, monkeypatch):
    with serving(qwen) as address:
        remote = served(qwen, address, tmp_path, monkeypatch)
        with pytest.raises(ModelError, match="read different prompts"):
            remote.generate(prompt(smaller_pictures(qwen)), [PICTURES], 1)


def test_tiles_are_refused_in_server_mode(smolvlm, smolvlm_server, tmp_path, monkeypatch):
    remote = served(smolvlm, smolvlm_server, tmp_path, monkeypatch)
    with pytest.raises(ConfigError, match="vllm_mode: colocate"):
        remote.generate(prompt(remote.processing_class), [PICTURES], 1)


def test_an_answer_that_the_server_broke_off_is_sampled_again(smolvlm, smolvlm_server, tmp_path, monkeypatch):
    remote = served(smolvlm, smolvlm_server, tmp_path, monkeypatch)
    remote.max_completion_length = 1000
    remote.generation_kwargs["ignore_eos"] = True
    remote.generation_kwargs["stop_token_ids"] = []
    with ThreadPoolExecutor() as thread:
        asked = thread.submit(remote.generate, [[10, 11, 12]], None, 1)
        break_off_an_answer(smolvlm_server)
    assert len(asked.result()[1][0]) == 1000
