import pytest
from sites.small import SERVE, verdicts

from web2code_gym import LibraryError
from web2code_gym.browser.libraries import store
from web2code_gym.browser.live import Viewport
from web2code_gym.workspace import Workspace

OTHER_HASH = f'integrity="sha384-{"A" * 64}" crossorigin'
BOOTSTRAP = "https://cdn.jsdelivr.net/npm/bootstrap@5.0.2/dist"
TAILWIND = '<script src="https://cdn.tailwindcss.com"></script>'


def console_of(verifier, html, **files):
    site = Workspace({"index.html": f"<!DOCTYPE html>{html}".encode(), **files})
    with (
        verifier.deployed(site) as deployment,
        verifier.visitor.visit(deployment.proxy, Viewport(800, 600)) as user,
    ):
        return list(user.window.console)


@pytest.mark.parametrize("files", [{}, {"start.sh": SERVE}], ids=["static", "served"])
def test_libraries_load_in_order_whatever_their_hash(verifier, files):
    html = f"""<link rel=stylesheet href="{BOOTSTRAP}/css/bootstrap.min.css" {OTHER_HASH}>
        <script src="//code.jquery.com/jquery-3.6.0.min.js" {OTHER_HASH}></script><p class=p-4>Tea</p>
        <script src="{BOOTSTRAP}/js/bootstrap.bundle.min.js" {OTHER_HASH}></script>
        <script>console.log($("p").css("padding"), typeof bootstrap.Modal)</script>"""
    assert console_of(verifier, html, **files) == ["log: 24px function"]


def test_a_page_gets_only_so_many_answers(verifier):
    html = """<script>const url = "https://unpkg.com/aos@2/dist/aos.js?";
        Promise.allSettled(Array.from({length: 270}, (_, at) => fetch(url + at))).then((all) =>
            console.log(all.filter((each) => each.value).length))</script>"""
    site = Workspace.of_page(html)
    with verifier.deployed(site) as running, verifier.visitor.visit(running.proxy, Viewport()) as user:
        user.window.wait(60, lambda: any(line.startswith("log") for line in user.window.console))
        assert "log: 256" in user.window.console


def test_a_wrong_hash_still_blocks_the_sites_own_file(verifier):
    (line,) = console_of(verifier, f"<script src=a.js {OTHER_HASH}></script>", **{"a.js": b"console.log(1)"})
    assert "integrity" in line


def test_a_class_that_a_click_adds_takes_effect(verifier):
    html = f"""{TAILWIND}<button onclick="tea.className = 'block'">Show</button>
        <p id=tea class=hidden>Sencha</p><button onclick="tea.className = 'invisible'">Hide</button>"""
    shown, hidden = 'The page displays "Sencha"', 'The page does not display "Sencha"'
    cases = ([], [hidden]), (['Click the "Show" button'], [shown]), (['Click the "Hide" button'], [hidden])
    assert verdicts(verifier, html, *cases) == ["pass"] * 3


def test_an_intercepted_request_for_another_host_is_still_refused(verifier, neighbour):
    (line,) = console_of(verifier, f'<script src="http://127.0.0.1:{neighbour.server_port}/a.js"></script>')
    assert "Failed to load" in line
    assert neighbour.asked == []


@pytest.mark.parametrize("answer", ["SUBMIT", "PREVIEW"])
def test_missing_libraries_are_an_error_only_for_a_site_that_uses_them(
    make, data_set, monkeypatch, tmp_path, answer
):
    monkeypatch.setenv(store.SETTING, str(tmp_path))
    env = make("Vision2Web-L2-v0", tasks=data_set)
    env.reset(seed=0)
    with pytest.raises(LibraryError, match="doctor --fix"):
        env.step(f"index.html\n```html\n{TAILWIND}<h1>Tea</h1>\n```\n{answer}")
    env.reset(seed=0)
    assert env.step(env.unwrapped.oracle_action())[4]["fs"] == 1
