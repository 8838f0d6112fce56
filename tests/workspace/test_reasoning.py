import pytest

from web2code_gym.envs.sites.actions import read_action
from web2code_gym.errors import PatchError
from web2code_gym.workspace import Workspace, apply_patch
from web2code_gym.workspace.blocks import format_block
from web2code_gym.workspace.reasoning import mark_cut_off

PAGE = Workspace.of_page("<p>one</p>\n<p>two</p>\n")
DRAFT, FINAL = format_block("one", "draft"), format_block("two", "final")


@pytest.mark.parametrize("read", [lambda text: apply_patch(PAGE, text), lambda text: read_action(text, PAGE)])
@pytest.mark.parametrize("answer", [f"Perhaps\n{DRAFT}But wait", f"{DRAFT}Then `</think>` and", ""])
def test_an_answer_stopped_before_its_reasoning_ended_is_refused(read, answer):
    with pytest.raises(PatchError, match="stopped at the token limit"):
        read(mark_cut_off(answer))


def test_an_answer_stopped_after_its_reasoning_is_left_alone():
    answer = f"{DRAFT}</think>\n{FINAL}This changes the"
    assert mark_cut_off(answer) == answer
