"""The npm and pip of a sandbox, on the store that `doctor --fix` has made."""

import base64
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from running import web2code
from sites import mirror as mirrors
from sites.small import SERVE

from web2code_gym import LibraryError
from web2code_gym.sandbox import Sandbox, deployed, run_command
from web2code_gym.sandbox.environment import servers
from web2code_gym.store import contents, install, offer, runtime
from web2code_gym.workspace import Workspace

VERSIONS = """node -p 'process.argv.slice(1).map((name) => require(`./node_modules/${name}/package.json`))
    .map(({ version }) => version.split(".")[0]).join(" ") + " are the majors"'"""
TEAPOTS = """npm install teapot && node -p 'require("teapot")'; pip install teapot && teapot"""


def shell(command, files=None, **rules):
    written = {
        path: (each if isinstance(each, str) else json.dumps(each)).encode()
        for path, each in (files or {}).items()
    }
    return run_command(Workspace(written), command, Sandbox(**rules))[1]


def needing(**wanted):
    return {"package.json": {"dependencies": {name.replace("_", "-"): each for name, each in wanted.items()}}}


def test_a_range_gets_its_major_and_a_missing_pin_the_nearest_with_a_note():
    files = needing(
        express="~4.x", react="17.0.2", react_dom="^18", uuid="latest", eslint="^9", z="npm:zod@3"
    )
    said = shell(f"npm ci && {VERSIONS} express react react-dom uuid z", files)
    assert "4 18 18 9 3 are the majors" in said and "eslint is left out" in said
    assert "react@17.0.2 is not available. 18.3.1 is installed" in said and said.count("not available") == 1


def test_two_folders_have_their_own_versions_and_each_one_react():
    files = {
        f"{major}/package.json": {"dependencies": {"react": f"^{major}", "react-router-dom": "^6"}}
        for major in (18, 19)
    }
    peer = """node -p 'require(require.resolve("react", {paths: ["node_modules/react-router"]})).version'"""
    said = shell(f"for at in 18 19; do npm i --prefix $at && (cd $at; {peer}); done", files)
    assert [line[:3] for line in said.splitlines() if line[0].isdigit()] == ["18.", "19."]


def test_every_stored_package_finds_all_that_it_needs():
    script = """const { Plan, store } = require(process.env.WEB2CODE_HOME + "/programs/installer.cjs");
        for (const [name, versions] of store) for (const version of versions.keys()) {
          const { unknown } = new Plan("/workspace", { extra: { [name]: version } });
          console.log(unknown.length ? `${name} lacks ${unknown}` : ".");
        }"""
    said = shell("node all.js > said; grep lacks said; wc -l < said", {"all.js": script})
    assert int(said.split()[0]) > 500


@pytest.mark.parametrize(
    ("command", "files", "reason"),
    [
        (
            "npm install",
            needing(express="^4", no_such="^1"),
            "Not available: no-such. Nothing was installed.",
        ),
        ("npm install", needing(a="git+https://example.invalid/a"), "Not available: a (git+"),
        ("yarn add no-such", {}, "Not available: no-such."),
        ("npx --yes no-such", {}, "Not available: no-such."),
        ("npm install", {"package.json": "{,}"}, "package.json is not valid JSON"),
        ("npm install", {}, "There is no package.json"),
        ("pip install -r r.txt", {"r.txt": "flask\nno_such>=1"}, "Not available: no_such."),
        ("pip install -r gone.txt", {}, "gone.txt"),
        ("service mongod start", {}, "mongod is not installed"),
    ],
)
def test_what_cannot_be_installed_fails_with_a_reason(command, files, reason):
    said = shell(f"{command} || test -e node_modules || echo refused whole", files)
    assert reason in said and "refused whole" in said


@pytest.mark.parametrize(
    "command",
    [
        "npm install && npm run greet -w web",
        "cd apps/web && npm i && npm run greet",
        "yarn && yarn workspace web greet",
        "corepack enable && npm i -g pnpm && pnpm i --frozen-lockfile && pnpm --filter web run greet",
        "pnpm install && pnpm -r greet",
        "yarn --cwd apps/web install && yarn --cwd apps/web cross-env WHO=you node greet.js",
        "cd apps/web && npm i && npx cross-env WHO=you node greet.js",
    ],
)
def test_workspaces_install_and_run_with_each_manager(command):
    files = {
        "package.json": {
            "workspaces": ["apps/*"],
            "scripts": {"postinstall": """echo '"Hello"' > apps/shared/word.json"""},
        },
        "apps/shared/package.json": {"name": "shared", "version": "1.0.0"},
        "apps/shared/index.js": 'module.exports = require("./word")',
        "apps/web/greet.js": 'console.log(require("clsx")(require("shared"), process.env.WHO))',
        "apps/web/package.json": {
            "name": "web",
            "scripts": {"greet": "cross-env WHO=you node greet.js"},
            "dependencies": {"clsx": "^2.0.0", "shared": "workspace:*"},
            "devDependencies": {"cross-env": "^7.0.3"},
        },
    }
    assert "Hello you\nExit status 0." in shell(command, files)


def test_a_package_in_a_folder_is_linked_with_what_it_needs():
    files = needing(own="file:./own") | {"own/package.json": needing(clsx="^2")["package.json"]}
    files["own/index.js"] = 'console.log(require("clsx")("a", "b"))'
    assert "a b\n" in shell("npm install && node -r own -e 0", files)


def test_named_packages_are_saved_and_development_ones_can_be_left_out():
    command = "npm i clsx && npm i -D dayjs@1 && rm -r node_modules && npm i --production && ls node_modules"
    files, said = run_command(Workspace({}), command, Sandbox())
    saved = json.loads(files["package.json"])
    assert (list(saved["dependencies"]), list(saved["devDependencies"])) == (["clsx"], ["dayjs"])
    assert said.endswith("\nclsx\nExit status 0.") and list(files) == ["package.json"]


def test_native_packages_work():
    script = """const hash = require("bcrypt").hashSync("a", 4).slice(0, 4);
        const one = require("better-sqlite3")(":memory:").prepare("select 1 as a").get().a;
        new (require("sqlite3").Database)(":memory:").get("select 2 as a",
            (_, row) => console.log(hash, one, row.a));"""
    files = needing(bcrypt="^5.1.1", better_sqlite3="latest", sqlite3="^5.1.6") | {"a.js": script}
    assert "$2b$ 1 2\n3\n" in shell("npm install && node a.js && sqlite3 :memory: 'select 3'", files)


@pytest.mark.parametrize(
    ("requirements", "versions"),
    [
        ("", "Flask 3.1"),
        ("\ufeffFlask==3.0.0  # the web\r\nWerkzeug==2.3.7\r\npywin32; sys_platform == 'win32'", "Flask 3.1"),
        ("-r old.txt\npytest==7.4.0", "Flask 2.2"),
    ],
)
def test_old_pins_get_the_nearest_set_in_any_environment(requirements, versions):
    files = {"requirements.txt": requirements, "old.txt": "flask==2.0.1\nFlask-Cors==3.0.10"}
    command = (
        "python -m venv env && env/bin/python -m pip install -qr requirements.txt && env/bin/flask --version"
    )
    said = shell(command, files)
    assert versions in said and ("is installed in its place" in said) == bool(requirements)


def test_a_virtual_environment_is_not_kept_among_the_files():
    assert run_command(Workspace({}), "python3 -m venv env", Sandbox()) == (Workspace({}), "Exit status 0.")


def test_a_site_cannot_change_the_store():
    spoil = "echo 'throw 1' > node_modules/clsx/dist/clsx.js"
    said = shell(
        f"npm i clsx; {spoil}; for at in $WEB2CODE_NODE ${{WEB2CODE_PIP%%:*}}; do touch $at/new; done"
    )
    assert said.count("Read-only file system") == 2
    assert "a b\n" in shell("""npm i clsx; node -p 'require("clsx")("a", "b")'""")


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("postgresql", "sudo -u postgres psql -Atc \"select 'PO' || 'NG'\""),
        ("redis-server", "redis-cli ping"),
    ],
)
def test_a_server_that_is_installed_starts(name, query):
    if name not in servers(Sandbox()):
        pytest.skip(f"{name} is not installed")
    assert shell(f"sudo service {name} start && {query}") == "PONG\nExit status 0."


@pytest.fixture
def mirror(monkeypatch):
    for name in [each for each in os.environ if each.lower().endswith(("_proxy", "_registry"))]:
        monkeypatch.delenv(name)
    with mirrors.serving() as server:
        monkeypatch.setenv("NPM_CONFIG_REGISTRY", server.origin)
        monkeypatch.setenv("PIP_INDEX_URL", server.origin.replace("//", "//me:hunter-two@") + "/simple")
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        yield server


@pytest.fixture
def empty_store(monkeypatch):
    """Returns the folders of the real one."""
    real = list(map(contents.location, contents.MANAGERS))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        monkeypatch.setenv(runtime.SETTING, folder)
        yield real


def test_a_user_adds_packages_and_no_script_of_theirs_runs(mirror, empty_store, tmp_path):
    (sites := runtime.store() / "sites").mkdir()
    for folder in empty_store:
        (sites / folder.name).symlink_to(folder)
    scripts = {"scripts": {"install": f"touch {tmp_path}/ran"}, "peerDependencies": {"clsx": "^2"}}
    mirror.files = mirrors.contents(mirror.origin, mirrors.MANIFEST | scripts)
    assert shell(TEAPOTS).count("Not available: teapot") == 2
    assert web2code("packages", "--npm", "teapot@1", "--pip", "teapot<2").exit_code == 0
    assert (offer.npm_packages()[-1], offer.pip_packages()[-1]) == ("teapot@1", "teapot<2")
    for wrong, reason in ("no-such", "could not find"), ("../teapot", "is not the name of a package"):
        refused = web2code("packages", "--npm", wrong)
        assert refused.exit_code == 1 and reason in " ".join(refused.output.split())
    contents.location("pip", "teapot<2").rename(sites / "of-an-earlier-release")
    assert not contents.installed() and install.install() == []
    mirror.files = {}
    said = shell(f"{TEAPOTS}; ls node_modules")
    assert "steeped in npm" in said and "steeped in pip\nclsx" in said and not (tmp_path / "ran").exists()


def test_a_stored_list_of_added_packages_opens_and_a_newer_one_is_refused(empty_store):
    shutil.copytree(Path(__file__).parents[1] / "released/v1/added-packages", runtime.store() / "sites")
    assert list(map(contents.added, contents.MANAGERS)) == [["three@0.160", "@mui/material"], ["numpy<3"]]
    contents.list_of_added("pip").write_text("# version 2\n")
    with pytest.raises(LibraryError, match="newer release"):
        contents.added("pip")


def test_a_node_that_does_not_run_elsewhere_leaves_no_copy(tmp_path, monkeypatch):
    theirs, folder = tmp_path / "node", tmp_path / "store"
    theirs.write_text("#!/bin/sh\nexit 1\n")
    theirs.chmod(0o755)
    (folder / "bin").mkdir(parents=True)
    monkeypatch.setattr(install, "find_node", lambda: theirs)
    monkeypatch.setattr(install, "write_node", lambda at, node: (at / "bin/node").symlink_to(node))
    monkeypatch.setattr(install.npm, "write_packages", lambda *_: [])
    install._write_npm(folder)
    assert [each.name for each in (folder / "bin").iterdir()] == ["node"]


def test_a_missing_store_is_our_fault_only_where_it_is_missed(empty_store):
    with deployed(Workspace({"start.sh": SERVE}), Sandbox()) as site:
        assert site.proxy
    with deployed(Workspace({"start.sh": b"exit 1"}), Sandbox()) as site:
        assert not site.proxy
    needy = Workspace({"start.sh": b"npm install express || exit"})
    with pytest.raises(LibraryError, match="doctor --fix"), deployed(needy, Sandbox()):
        pass


def test_with_a_network_the_rest_comes_from_the_users_mirror(mirror):
    said = shell(f"{TEAPOTS}; env | grep -c hunter", network=True)
    assert "steeped in npm" in said and "steeped in pip\n0\n" in said


def test_with_a_network_a_site_goes_through_the_users_proxy(mirror, monkeypatch):
    """Only the proxy knows the way to this mirror's port."""
    mirror.files = mirrors.contents(hidden := "http://127.0.0.1:9", mirrors.MANIFEST)
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", hidden)
    monkeypatch.setenv("PIP_INDEX_URL", f"{hidden}/simple")
    monkeypatch.setenv("https_proxy", mirror.origin.replace("//", "//me:hunter%40two@"))
    said = shell(f"{TEAPOTS}; env | grep -c hunter", network=True)
    assert "steeped in npm" in said and "steeped in pip\n0\n" in said
    assert set(mirror.tunnels) == {("127.0.0.1:9", f"Basic {base64.b64encode(b'me:hunter@two').decode()}")}
