"""Sites that we did not write. They are downloaded with npm and pip."""

import shutil
import subprocess
import sys

import pytest
from sites.small import record

from web2code_gym.pages.sites.generated.phrases import click, fill, lacks, shows
from web2code_gym.workspace.folders import read_folder

pytestmark = pytest.mark.slow


def add(todo):
    return [fill("What needs to be done?", todo), "key enter"]


TODO = {
    "add": ([*add("Buy milk"), *add("Walk Rex")], [shows("Buy milk"), shows("2 items left")]),
    "complete": (['Check the "Buy milk" checkbox'], [shows("1 item left")]),
    "filter": ([click("Active")], [shows("Walk Rex"), lacks("Buy milk")]),
    "edit": (
        [click("All"), 'Double-click "Walk Rex"', 'Type "Feed Rex"', "key enter"],
        [shows("Feed Rex"), lacks("Walk Rex")],
    ),
    "keep": (["browser:refresh"], [shows("Feed Rex")]),
    "delete": (['Click the "✖" button in the "Feed Rex" row'], [shows("Buy milk"), lacks("Feed Rex")]),
}


def signing_in(password):
    return [fill("Username", "keeper"), fill("Password", password), click("Log in", "button")]


ADMIN = {
    "sign in": (signing_in("open-sesame"), [shows("Site administration", "heading")]),
    "add": (
        ['Click the "Add" link in the "Groups" row', fill("Name", "Gardeners"), click("Save", "button")],
        [shows("was added successfully"), shows("1 group")],
    ),
    "search": ([fill("Search", "cooks"), "key enter"], [shows("0 groups"), lacks("Gardeners")]),
    "edit": (
        [click("Groups"), click("Gardeners"), fill("Name", "Growers"), click("Save", "button")],
        [shows("Growers", "link"), lacks("Gardeners")],
    ),
    "delete": ([click("Growers"), click("Delete"), click("Yes, I'm sure", "button")], [shows("0 groups")]),
    "refuse": (
        [click("Log out", "button"), click("Log in again"), *signing_in("a guess")],
        [shows("Please enter the correct username and password")],
    ),
}
START_ADMIN = b"""set -e
export DJANGO_SUPERUSER_PASSWORD=open-sesame
python3 -m django startproject office .
echo 'PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]' >> office/settings.py
echo 'from django.shortcuts import redirect; urlpatterns += [path("", lambda _: redirect("admin/"))]' \\
    >> office/urls.py
python3 manage.py migrate
python3 manage.py createsuperuser --noinput --username keeper --email keeper@example.org
python3 manage.py runserver --noreload 3000
"""


def failures(verifier, files, cases):
    evidence = record(verifier, files, *cases.values())
    assert evidence.deployed, evidence.log
    return {name: each.reason for name, each in zip(cases, evidence.cases, strict=True) if each.reason}


def broken(files, path, old, new):
    assert old in files[path]
    return files | {path: files[path].replace(old, new)}


@pytest.fixture(scope="module")
def todomvc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("todomvc")
    subprocess.run(["npm", "pack", "--silent", "todomvc@0.1.1"], cwd=folder, check=True)
    shutil.unpack_archive(folder / "todomvc-0.1.1.tgz", folder)
    return lambda name: read_folder(folder / "package/examples" / name)


@pytest.mark.parametrize("framework", ["vanillajs", "backbone", "angularjs", "vue", "knockoutjs"])
def test_todomvc_passes(verifier, todomvc, framework):
    assert failures(verifier, todomvc(framework), TODO) == {}


def test_todomvc_fails_once_broken(verifier, todomvc):
    files = todomvc("vanillajs")
    assert failures(verifier, broken(files, "js/view.js", b".destroy'", b".gone'"), TODO).keys() == {"delete"}
    forgetful = broken(files, "index.html", b"<body>", b"<body><script>localStorage.clear()</script>")
    assert failures(verifier, forgetful, TODO).keys() == {"keep", "delete"}


def test_djangos_admin_passes_and_fails_once_broken(verifier, tmp_path):
    install = "install", "--quiet", "--no-compile", "--target", tmp_path, "django==5.2.*"
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    files = {
        path: data for path, data in read_folder(tmp_path).items() if "/locale/" not in path or "/en/" in path
    }
    files |= {
        "start.sh": START_ADMIN,
        "django/conf/locale/__init__.py": (tmp_path / "django/conf/locale/__init__.py").read_bytes(),
    }
    assert failures(verifier, files, ADMIN) == {}
    trusting = broken(files, "django/contrib/auth/backends.py", b"user.check_password(password)", b"True")
    assert failures(verifier, trusting, ADMIN).keys() == {"refuse"}
    undeleting = broken(files, "django/contrib/admin/options.py", b"obj.delete()", b"pass")
    assert failures(verifier, undeleting, ADMIN).keys() == {"delete"}
