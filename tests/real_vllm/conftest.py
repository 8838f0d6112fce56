import os

import pytest
from real_vllm import tiny_models
from real_vllm.processes import ENVIRONMENT, serving

os.environ |= ENVIRONMENT


@pytest.fixture(scope="session")
def qwen(tmp_path_factory):
    return tiny_models.save_qwen(tmp_path_factory.mktemp("qwen"))


@pytest.fixture(scope="session")
def smolvlm(tmp_path_factory):
    return tiny_models.save_smolvlm(tmp_path_factory.mktemp("smolvlm"))


@pytest.fixture(scope="session")
def smolvlm_server(smolvlm):
    with serving(smolvlm) as address:
        yield address
