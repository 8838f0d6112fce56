"""CDN addresses here are only strings. They are answered from the store that `web2code doctor --fix` made."""

import base64
import hashlib
import io
import os
import re
import tarfile
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from web2code_gym import LibraryError
from web2code_gym.browser.libraries import find, install, knows, store, without_integrity
from web2code_gym.browser.libraries.catalog import FONTS, Library
from web2code_gym.browser.site import Resource
from web2code_gym.store import registry
from web2code_gym.workspace import DEFAULT_VIEWPORT

NPM, CDNJS = "https://cdn.jsdelivr.net/npm", "https://cdnjs.cloudflare.com/ajax/libs"
PLAY, GOOGLE = "https://cdn.tailwindcss.com", "https://fonts.googleapis.com"
BOOTSTRAP = f"{NPM}/bootstrap@5.0.2/dist/css/bootstrap.min.css"


@pytest.mark.parametrize(
    ("url", "text"),
    [
        (BOOTSTRAP, "Bootstrap +v5"),
        (f"{NPM}/bootstrap/dist/js/bootstrap.bundle.js", "Bootstrap v5"),
        ("https://unpkg.com/bootstrap@%5E4.5/dist/css/bootstrap.css?v=1", "Bootstrap v4"),
        ("https://stackpath.bootstrapcdn.com/bootstrap/4.3.1/js/bootstrap.min.js", "Bootstrap v4"),
        ("//netdna.bootstrapcdn.com/bootstrap/3.1.1/css/bootstrap-theme.min.css", "Bootstrap v3"),
        (f"{CDNJS}/twitter-bootstrap/3.3.7/css/bootstrap.css", "Bootstrap v3"),
        (f"{NPM}/bootstrap-icons@1.5.0/font/bootstrap-icons.css", "Bootstrap Icons"),
        (f"{CDNJS}/popper.js/1.14.7/umd/popper.min.js", "Federico Zivolo"),
        (f"{CDNJS}/popper.js/2.9.2/umd/popper.min.js", "@popperjs/core v2"),
        ("http://code.jquery.com/jquery-1.11.3.min.js", "jQuery v1"),
        ("https://code.jquery.com/jquery-latest.js", "jQuery v1"),
        ("https://code.jquery.com/jquery-3.3.1.slim.min.js", r"jQuery v3\S+ -ajax"),
        ("https://ajax.googleapis.com/ajax/libs/jquery/2/jquery.min.js", "jQuery v2"),
        ("https://maxcdn.bootstrapcdn.com/font-awesome/4.3.0/css/font-awesome.min.css", "Font Awesome 4"),
        ("https://use.fontawesome.com/releases/v5.8.1/css/all.css", "Font Awesome Free 5"),
        (f"{CDNJS}/font-awesome/6.0.0-beta3/css/all.min.css", "Font Awesome Free 6"),
        (f"{NPM}/@fortawesome/fontawesome-free@latest/js/all.js", "Font Awesome Free 7"),
        ("https://unpkg.com/tailwindcss@^1.0/dist/tailwind.min.css", r"\.bg-teal-500"),
        (f"{NPM}/tailwindcss@latest/dist/tailwind.min.css", "tailwindcss v2"),
        ("https://unpkg.com/react@17/umd/react.development.js", "React v17"),
        (f"{CDNJS}/react-dom/18.2.0/umd/react-dom.production.min.js", '"18.3'),
        (f"{NPM}/vue@2.6.14", "Vue.js v2"),
        ("https://unpkg.com/vue@next", "vue v3"),
        ("https://unpkg.com/vue/dist/vue.js", "Vue.js v2"),
        ("https://cdn.jsdelivr.net/gh/alpinejs/alpine@v2.x.x/dist/alpine.min.js", 'version: "2'),
        ("https://unpkg.com/aos@next/dist/aos.css", "data-aos"),
        (f"{NPM}/chart.js", "Chart.js v4"),
        (f"{CDNJS}/Chart.js/2.8.0/Chart.min.js", "Chart.js v2"),
    ],
)
def test_a_url_gets_our_version_of_its_major(url, text):
    resource = find(url)
    assert knows(url)
    assert re.search(text, resource.body.decode())
    assert resource.media_type.endswith("css" if ".css" in url else "javascript")
    for font in re.findall(r"url\([\"\']?([./\w-]+\.woff2)", resource.body.decode()):
        assert find(urljoin(url, font)).body.startswith(b"wOF2")


@pytest.mark.parametrize(
    "url",
    [
        f"{NPM}/left-pad",
        f"{NPM}/react@19/umd/react.development.js",
        f"{NPM}/bootstrap@5/package.json",
        f"{NPM}/bootstrap@5/dist/css/..%2F..%2F..%2F..%2Fetc/passwd",
        f"{PLAY}.example.org/",
        "https://example.org/npm/bootstrap@5/dist/css/bootstrap.css",
        "file://unpkg.com/vue",
        "https://[unpkg.com/vue",
        "css/bootstrap.min.css",
        f"{GOOGLE}/css2?family=No+Such+Face",
    ],
)
def test_other_urls_get_nothing(url):
    assert not knows(url)
    assert find(url) is None


@given(
    st.sampled_from([f"{NPM}/vue", f"{PLAY}?plugins=", f"{GOOGLE}/css?family=Lato:"]), st.text("@.,;:/%'i1²")
)
def test_any_ending_gets_an_answer_or_none(start, ending):
    assert find(start + ending) is None or knows(start + ending)


def test_a_missing_store_serves_nothing_and_a_damaged_one_is_an_error(monkeypatch, tmp_path):
    monkeypatch.setenv(store.SETTING, str(tmp_path))
    assert knows(BOOTSTRAP) and find(BOOTSTRAP) is None
    store.location().write_bytes(b"half a download")
    with pytest.raises(LibraryError, match="doctor --fix"):
        find(BOOTSTRAP)


@pytest.mark.parametrize(
    ("query", "faces"),
    [
        ("css?family=Open+Sans", ["Open Sans normal 400"]),
        ("css?family=Nope|Lato:300i,bold,500", ["Lato italic 300", "Lato normal 700"]),
        ("css2?family=Inter:opsz,wght@14..32,100..900&display=swap", ["Inter normal 100 900"]),
        (
            "css2?family=Oswald:ital,wght@0,500;1,500&family=Lora:ital@1",
            ["Oswald normal 500", "Lora italic 400"],
        ),
    ],
)
def test_google_fonts_declares_the_faces_asked_for(query, faces):
    css = find(f"{GOOGLE}/{query}").body.decode()
    declared = re.findall(r"family:'(.+?)';font-style:(\w+);font-weight:([\d ]+)", css)
    assert list(dict.fromkeys(map(" ".join, declared))) == faces


@pytest.mark.parametrize("family", FONTS)
def test_every_declared_font_file_is_there(family):
    css = find(f"{GOOGLE}/css2?family={family}:ital,wght@0,100..900;1,400").body.decode()
    assert {find(url).body[:4] for url in re.findall(r"url\((.+?)\)", css)} == {b"wOF2"}


def test_only_the_hashes_of_our_libraries_are_dropped():
    own = '<script src=a.js integrity="sha384-x"></script><p>é <link href=a.css> integrity="x"'
    page = f"""<LINK title='a > b integrity=c' INTEGRITY = 'sha384-x'\nhref={BOOTSTRAP}>{own}"""
    assert without_integrity(page.encode()).decode() == page.replace("INTEGRITY = 'sha384-x'", "")
    code = rf'page = "<link href=\"{BOOTSTRAP}\" integrity=\"sha384-x/y=\">"'
    assert without_integrity(code.encode()).decode() == rf'page = "<link href=\"{BOOTSTRAP}\" >"'


def seen(browser, html, expression):
    """`style` is that of the element with the id `it`."""
    page = Resource(without_integrity(f"<!DOCTYPE html>{html}".encode()), "text/html")
    function = f"() => {{ const style = getComputedStyle(it); return {expression} }}"
    return browser.browse(
        find, "https://page.site.invalid/", page, lambda tab: tab.evaluate(function), DEFAULT_VIEWPORT
    )


def script(*urls):
    return "".join(f'<script src="{url}"></script>' for url in urls)


PADDED = {
    "config": script(PLAY)
    + '<script>tailwind.config = {theme: {extend: {spacing: {tea: "24px"}}}}</script><p id=it class=p-tea>',
    "late config": script(f"{PLAY}/3.4.1")
    + """<p id=it class=dark:p-6><script>document.body.className = "dark";
      setTimeout(() => tailwind.config.darkMode = "class", 900)</script>""",
    "own plugin": script(PLAY)
    + """<script>tailwind.config = {plugins: [({addUtilities}) => addUtilities({".tea": {padding: "24px"}})]}
      </script><p id=it class=md:tea>""",
    "apply": script(PLAY)
    + '<style type="text/tailwindcss">@layer components {.tea {@apply p-6}}</style><p id=it class=tea>',
    "late class": script(PLAY) + '<p id=it><script>setTimeout(() => it.className = "p-[24px]", 900)</script>',
    "rivals": script(PLAY) + '<p class=p-6></p><script>0</script><p id=it class="p-6 p-2">',
    "beats the page": script(PLAY) + "<style>.tea {padding: 0}</style><p id=it class='tea p-6'>",
    "container": script(f"{PLAY}?plugins=line-clamp,container-queries")
    + "<div class=@container><p id=it class=@lg:p-6>",
    "tailwind 4": script(f"{NPM}/@tailwindcss/browser@4")
    + '<style type="text/tailwindcss">@theme {--spacing-tea: 24px}</style><p id=it class=p-tea>',
    "another hash": f'<link rel=stylesheet href={BOOTSTRAP} integrity="sha384-{"A" * 64}" crossorigin>'
    "<p id=it class=p-4>",
}


@pytest.mark.parametrize("case", PADDED)
def test_classes_take_effect(browser, case):
    assert seen(browser, PADDED[case], "style.padding") == "24px"


@pytest.mark.parametrize("asked", [True, False])
def test_tailwinds_plugins_apply_only_when_asked_for(browser, asked):
    html = script(PLAY + "?plugins=forms@0.5.7,typography,aspect-ratio" * asked)
    html += '<input type=text id=it><div class="prose aspect-w-1"><h1 id=title>Tea</h1></div>'
    values = "[style.padding, getComputedStyle(title).fontSize, getComputedStyle(title).position]"
    assert seen(browser, html, values) == (
        ["8px 12px", "36px", "absolute"] if asked else ["0px", "16px", "static"]
    )


FRAMEWORKS = {
    "react": script(
        "https://unpkg.com/react@18/umd/react.production.min.js",
        "https://unpkg.com/react-dom@18/umd/react-dom.production.min.js",
        "https://unpkg.com/@babel/standalone/babel.min.js",
    )
    + "<p id=it></p><script type=text/babel>ReactDOM.createRoot(it).render(<b>{6 * 7}</b>)</script>",
    "vue": script("https://unpkg.com/vue@3")
    + "<p id=it>{{ 6 * 7 }}</p><script>Vue.createApp({}).mount(it)</script>",
    "alpine": f"<script defer src={NPM}/alpinejs@3.x.x/dist/cdn.min.js></script><p id=it x-data x-text=6*7>",
}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_framework_renders(browser, name):
    assert seen(browser, FRAMEWORKS[name], "it.textContent") == "42"


def test_fonts_and_a_kits_icons_load(browser):
    html = f'<link rel=stylesheet href="{GOOGLE}/css?family=Poppins">'
    html += script("https://kit.fontawesome.com/0a1b.js")
    html += '<p id=it style="font-family: Poppins">Tea <i class="fa fa-home"></i>'
    loaded = "[...document.fonts].filter((each) => each.status == 'loaded').map((each) => each.family).sort()"
    assert seen(browser, html, loaded) == ["Font Awesome 6 Free", "Poppins"]


@pytest.fixture
def package(tmp_path, monkeypatch):
    """The only package to install, in a registry on disk."""
    file = tmp_path / "registry/@tea/pot/-/pot-1.0.0.tgz"
    file.parent.mkdir(parents=True)
    with tarfile.open(file, "w:gz") as archive:
        for name in ("a.min.js", "a.js", "README", "../b.js"):
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    pin = registry.Pin(
        "@tea/pot", "1.0.0", f"sha512-{base64.b64encode(hashlib.sha512(file.read_bytes()).digest()).decode()}"
    )
    monkeypatch.setattr(install, "SERVED", {pin: Library(r".*\.js")})
    monkeypatch.setattr(install.tailwind, "bundle", lambda download, folder: b"")
    monkeypatch.setattr(install, "configured_registry", (tmp_path / "registry").as_uri)
    monkeypatch.setenv(store.SETTING, str(tmp_path / "store"))
    return file


def test_installs_at_once_leave_one_store_with_the_minified_files(package):
    with ThreadPoolExecutor() as pool:
        for each in [pool.submit(install.install) for _ in range(4)]:
            each.result()
    assert list(store.location().parent.iterdir()) == [store.location()]
    assert store.read("@tea/pot@1.0.0/a.js")[1] == b"a.min.js"
    assert store.read("@tea/pot@1.0.0/README", "@tea/pot@1.0.0/../b.js") is None


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda file: file.write_bytes(b"other"), "pinned hash"), (os.unlink, "could not be downloaded")],
)
def test_a_failed_install_names_the_package_and_leaves_nothing(package, spoil, message):
    spoil(package)
    with pytest.raises(LibraryError, match=f"@tea/pot@1.0.0.*{message}"):
        install.install()
    assert list(store.location().parent.iterdir()) == []


def test_the_registry_is_the_users_even_without_npm(monkeypatch, tmp_path):
    for name in ("npm_config_registry", "NPM_CONFIG_REGISTRY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / ".npmrc").write_text("@tea:registry=https://a.invalid\nregistry = https://b.invalid/npm/\n")
    assert registry.configured_registry() == "https://b.invalid/npm/"
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", "https://c.invalid")
    assert registry.configured_registry() == "https://c.invalid"


@pytest.mark.slow
def test_the_store_is_built_from_the_pinned_packages(browser, monkeypatch, tmp_path):
    monkeypatch.setenv(store.SETTING, str(tmp_path))
    install.install()
    assert seen(browser, PADDED["apply"], "style.padding") == "24px"
