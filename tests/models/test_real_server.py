"""The judge, captions and page scores from a real model. Its answers are checked for form, not for sense."""

import numpy as np
import pytest
from samples import SHOP

from web2code_gym import ModelError
from web2code_gym.browser import Box
from web2code_gym.corruption.vlm_caption import write_caption
from web2code_gym.models import Endpoint, ask
from web2code_gym.rewards.rubric import Region
from web2code_gym.rewards.vlm_judge import VlmJudge
from web2code_gym.tools.curation.checks import rate_quality
from web2code_gym.workspace import DEFAULT_VIEWPORT, Workspace

from .small_model import MODEL, serving

HERO = Box(0, 64, 1280, 500)


# One test, so that there is one server however the tests are spread over workers.
@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.filterwarnings("ignore:.*one grade at a time")
def test_a_real_model_gives_valid_answers_that_outlive_its_server(browser):
    page, faded = (
        browser.render(Workspace.of_page(html)) for html in (SHOP, SHOP.replace("#f3ead8", "#cde"))
    )

    title = next(each.box for each in page.layout if each.tag == "h1")

    def ask_everything(endpoint):
        return (
            write_caption(page.crop(HERO), endpoint),
            VlmJudge(endpoint).rate(Region(page, HERO), Region(faded, HERO)),
            rate_quality(page, DEFAULT_VIEWPORT, endpoint),
        )

    with serving() as url:
        endpoint = Endpoint(model=MODEL, base_url=url, max_tokens=24, retries=0)
        caption, rubric, quality = answers = ask_everything(endpoint)
        heading = ask(
            endpoint,
            [page.crop(title.grown(40)._replace(x=340, width=600)), "What does the large heading say?"],
            str,
        )
        with pytest.raises(ModelError, match="status 4"):
            write_caption(page.crop(HERO), endpoint.model_copy(update={"model": "not-served"}))

    assert "cooking" in heading.lower()
    assert len(caption.split()) > 3
    assert all(0 <= grade <= 1 for grade in (*rubric, quality))
    assert ask_everything(endpoint) == answers
    with pytest.raises(ModelError, match="can't be reached"):
        write_caption(np.flipud(page.crop(HERO)), endpoint)
