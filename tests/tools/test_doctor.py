"""Installers are stand-in scripts on a PATH of their own, so nothing is installed."""

import os
import shutil

import pytest

from web2code_gym.browser import locate
from web2code_gym.browser.libraries import store
from web2code_gym.projects import packages
from web2code_gym.store import runtime
from web2code_gym.tools import doctor


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.log = folder / "log"
        self.log.touch()
        self.chromium = locate.find_chromium()
        self.path = os.environ["PATH"]
        self.ln = shutil.which("ln")

    def add(self, name, script=""):
        program = self.folder / name
        program.write_text(f'#!/bin/sh\necho "{name} $*" >> "{self.log}"\n{script}\n')
        program.chmod(0o755)
        return program

    def add_fonts(self, *, without=()):
        self.add("fc-list", f"echo '{','.join(set(doctor.FONT_PACKAGES) - set(without))},'")

    def installing_chromium(self):
        """A script that puts the real Chromium on the PATH."""
        real = self.add("real", f'PATH="{self.path}" exec "{self.chromium}" "$@"')
        return f'{self.ln} -s "{real}" "{self.folder / os.path.split(self.chromium)[1]}"'

    def ran(self, *names):
        return [line for line in self.log.read_text().splitlines() if line.split()[0] in names]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    bare = Machine(tmp_path)
    bare.add("bwrap")
    monkeypatch.setattr(
        doctor.bubblewrap, "obstacle", lambda: "" if shutil.which("bwrap") else "it is missing"
    )
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv(runtime.SETTING, str(tmp_path / "packages"))
    monkeypatch.setenv("NPM_CONFIG_REGISTRY", (tmp_path / "empty").as_uri())
    monkeypatch.delenv("npm_config_registry", raising=False)
    monkeypatch.delenv(locate.SETTING, raising=False)
    monkeypatch.setattr(locate, "_playwright_folders", list)
    monkeypatch.setattr(doctor, "download_command", lambda: ["download"])
    monkeypatch.setattr(doctor, "_libraries_command", lambda: ["libraries"])
    return bare


def checks():
    return {check.name: check for check in doctor.run_checks()}


def test_this_machine_renders(browser):
    chromium = checks()["Chromium"]
    assert chromium.ok
    assert browser.about().version in chromium.detail


def test_a_missing_sandbox_is_installed_but_stops_nothing(machine):
    (machine.folder / "bwrap").unlink()
    machine.add("apt-get")
    machine.add("sudo", '"$@"')
    doctor.fix()
    assert any("bubblewrap" in line for line in machine.ran("apt-get"))
    assert not checks()["Sandbox"].ok and not checks()["Sandbox"].needed


def test_a_bare_machine_is_told_what_to_do(machine, monkeypatch):
    (machine.folder / "bwrap").unlink()
    doctor.fix()
    monkeypatch.setenv(store.SETTING, str(machine.folder))
    monkeypatch.setattr(doctor, "find_spec", lambda name: None)
    found = checks()
    assert not any(check.ok for check in found.values())
    assert found["Chromium"].remedy == "download"
    assert "package manager" in found["Fonts"].remedy


@pytest.mark.parametrize(("user", "prefix"), [(0, "apt-get"), (1000, "sudo apt-get")])
def test_only_missing_fonts_are_installed(machine, monkeypatch, user, prefix):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    machine.add_fonts(without=["Lato"])
    machine.add("apt-get")
    machine.add("sudo")
    install = f"{prefix} -qq install -y --no-install-recommends fontconfig fonts-lato"
    assert checks()["Fonts"].remedy.endswith(install)
    doctor.fix()
    assert install in machine.ran("apt-get", "sudo")


def test_chromium_comes_from_the_system_first(machine):
    machine.add_fonts()
    machine.add("sudo", '"$@"')
    machine.add("apt-get", f'[ "$2" = install ] && {machine.installing_chromium()}')
    machine.add("download")
    doctor.fix()
    assert all(check.ok for check in doctor.run_checks() if check.name not in ("OCR", "Node", "Packages"))
    assert machine.ran("download") == []

    installs = machine.ran("apt-get")
    doctor.fix()
    assert machine.ran("apt-get") == installs


def test_chromium_is_downloaded_where_no_package_has_it(machine):
    machine.add_fonts()
    machine.add("apt-get", "exit 100")
    machine.add("download", machine.installing_chromium())
    doctor.fix()
    assert checks()["Chromium"].ok


def test_a_chromium_that_does_not_start_is_reported_in_its_own_words(machine):
    machine.add("chromium-headless-shell", "echo 'libnss3.so: cannot open' >&2; exit 127")
    chromium = checks()["Chromium"]
    assert not chromium.ok
    assert "libnss3.so" in chromium.detail
    assert chromium.remedy == "download && libraries"


def test_a_wrong_setting_is_named_and_nothing_is_installed_over_it(machine, monkeypatch):
    monkeypatch.setenv(locate.SETTING, "/no/such/chromium")
    machine.add("download")
    doctor.fix()
    assert checks()["Chromium"].remedy == f"unset {locate.SETTING}"
    assert machine.ran("download") == []


def test_libraries_that_cannot_be_fetched_are_reported_and_stop_nothing(machine, monkeypatch, capsys):
    monkeypatch.setenv(store.SETTING, str(machine.folder))
    store.location().write_bytes(b"half a download")
    doctor.fix()
    assert "could not be downloaded" in capsys.readouterr().err
    libraries = checks()["Libraries"]
    assert (libraries.ok, libraries.needed, libraries.remedy) == (False, False, "web2code doctor --fix")


@pytest.mark.slow
def test_an_old_node_gives_way_to_our_own(tmp_path, monkeypatch):
    """npm is really downloaded."""
    Machine(tmp_path).add("node", f"echo 18.19.0 {tmp_path}/node")
    (tmp_path / "npm").touch()
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv(runtime.SETTING, str(tmp_path / "packages"))
    found = doctor._check_node()
    assert "no Node 20" in found.detail and not (found.ok or found.needed)
    runtime.install_node()
    assert runtime.find_node() == tmp_path / "packages/node/bin/node"
    assert (packages.installed({"package.json": b"{}"}) / "package-lock.json").is_file()


def test_missing_ocr_is_a_note_that_names_the_extra(machine, monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", lambda name: None)
    found = checks()["OCR"]
    assert (found.ok, found.needed, found.remedy) == (False, False, "pip install 'web2code-gym[ocr]'")
