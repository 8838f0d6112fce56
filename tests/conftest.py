import pytest
from hypothesis import settings

from web2code_gym.browser import Browser

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def browser():
    with Browser() as shared:
        yield shared
