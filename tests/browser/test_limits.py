import pytest

from web2code_gym.errors import PageError
from web2code_gym.limits import MAX_ELEMENTS, MAX_HTML_BYTES, MAX_PAGE_HEIGHT, MAX_PAGE_WIDTH
from web2code_gym.workspace import Workspace


def block(width, height):
    return f"<body style='margin:0'><div style='width:{width}px;height:{height}px;background:blue'></div>"


# The parser opens all 300 unclosed tags again in every paragraph.
MULTIPLYING = "<p>" + "".join(f"<b id={index}>" for index in range(300)) + "<p>a" * 200
REFUSED = {
    "bytes": ("a" * (MAX_HTML_BYTES + 1), "5,000,001 bytes of HTML; the limit is 5,000,000"),
    "elements": ("<i></i>" * (MAX_ELEMENTS + 1), "elements; the limit is 50,000"),
    "elements made by the parser": (MULTIPLYING, "elements; the limit is 50,000"),
    "height": (block(9, MAX_PAGE_HEIGHT + 1), "16,001 px tall; the limit is 16,000"),
    "absurd height": (block(9, 10**12), "px tall"),
    "width": (block(MAX_PAGE_WIDTH + 1, 9), "4,001 px wide; the limit is 4,000"),
}
ODD = {
    "nul": "<p>a\0b",
    "noncharacters": "<p title='\uffff'>\ufffe\ufdd0&#xd800;",
    "shadowed names": "<img name=body><img name=fonts><form name=querySelectorAll></form>",
    "shadowed in a form": "<form autofocus><input name=shadowRoot><input name=contentDocument></form>",
    "deep nesting": "<div>" * 3000,
    "hidden root": "<html hidden>",
    "scrolling": "<style>@keyframes a{to{color:red}}p{animation:a;animation-timeline:scroll()}</style><p>a",
    "frameset": "<frameset cols=*,*><frame><frame></frameset>",
    "blocked frame": "<iframe src=about:nothing></iframe><iframe src=file:///no/such/file></iframe>",
    "missing sprite": "<svg><use href=no.svg#a /></svg>",
    "foreign elements": "<svg><marquee/><progress/><body/></svg><math autofocus><mi>x</math>",
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_page_past_a_limit_is_refused_without_costing_the_browser(browser, name):
    html, reason = REFUSED[name]
    chromium = browser.about()
    with pytest.raises(PageError, match=reason):
        browser.render(Workspace.of_page(html))
    assert browser.render(Workspace.of_page("a")).page.height == 720
    assert browser.about() is chromium


def test_the_largest_page_is_painted_to_its_last_pixel(browser):
    pixels = browser.render(Workspace.of_page(block(MAX_PAGE_WIDTH, MAX_PAGE_HEIGHT))).pixels
    assert pixels.shape == (MAX_PAGE_HEIGHT, MAX_PAGE_WIDTH, 3)
    assert not pixels[::50, ::50, 0].any()
    assert tuple(pixels[-1, -1]) == (0, 0, 255)


def test_elements_made_by_scripts_count(browser):
    html = f"<body><script>document.body.innerHTML = '<br hidden>'.repeat({MAX_ELEMENTS})</script>"
    with pytest.raises(PageError, match="elements; the limit"):
        browser.render(Workspace.of_page(html), scripts=True)


def test_comparisons_in_a_script_are_not_elements(browser):
    html = f"<p>a</p><script>{'i<n;' * MAX_ELEMENTS}</script>"
    assert len(browser.render(Workspace.of_page(html)).layout) == 5


@pytest.mark.parametrize("name", ODD)
def test_odd_markup_renders(browser, name):
    assert browser.render(Workspace.of_page(ODD[name])).page.width == 1280


def test_a_page_that_is_not_utf_8_is_refused(browser):
    with pytest.raises(PageError, match="UTF-8"):
        browser.render(Workspace({"index.html": b"caf\xe9"}))
