import pytest

from web2code_gym.corruption.bugs.giveaways import Giveaways
from web2code_gym.corruption.bugs.slip import Slip, SourceFile
from web2code_gym.workspace import Edit

PAGE = """\
<p class="mb-4 flex items-center justify-between">One</p>
<p class="mb-4 flex items-center justify-between">Two</p>
<h2 class="mb-4 w-full" onClick="go" style="top: 12px; color: #123456">Title</h2>
<h3 class="mb-2 mb-4">Small</h3>
<h4 class="mb-3 mb-4">Smaller</h4>"""


@pytest.mark.parametrize(
    ("operator", "before", "old", "new", "has_a_twin", "stands_out"),
    [
        ("realign", "items-center", " justify-between", "", True, False),
        ("reword", ">", "One", "Two", False, False),
        ("overflow", "", "w-full", "w-screen", False, True),
        ("handler", "", "onClick", "onDoubleClick", False, True),
        ("respace", '<h2 class="', "mb-4", "mb-2", False, True),
        ("respace", "", "mb-3", "mb-2", False, False),
        ("respace", "", "12px", "18px", False, False),
        ("recolour", "", "#123456", "#abcdef", False, False),
        ("duplicate", "", "Smaller</h4>", "Smaller</h4>\n<h4>Smaller</h4>", False, True),
    ],
)
def test_what_the_source_alone_gives_away(operator, before, old, new, has_a_twin, stands_out):
    start = PAGE.index(before + old) + len(before)
    slip = Slip(operator, "index.html", Edit(start, start + len(old), new), None)
    given = Giveaways([SourceFile("index.html", PAGE, None)])
    assert (given.has_a_twin(slip), given.stands_out(slip)) == (has_a_twin, stands_out)
