"""Wherever it is called from and whatever dies, a render ends in a snapshot or a typed error."""

import asyncio
import contextlib
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from web2code_gym.browser import Browser, launch
from web2code_gym.browser import browser as browser_module
from web2code_gym.browser.devtools import RendererCrash
from web2code_gym.browser.locate import SETTING
from web2code_gym.browser.tab import Tab
from web2code_gym.errors import BrowserError, PageError
from web2code_gym.workspace import Workspace

LOOP = Workspace.of_page("<script>for (;;);</script>")
PARENT = """
import os, sys
from web2code_gym.browser import Browser
from web2code_gym.workspace import Workspace

browser = Browser()
browser.render(Workspace.of_page("a"))
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)

def site(path):
    print(browser._running[0].connection.pid, flush=True)

browser.visit(site, "index.html", b"<script src=started.js></script><script>for (;;);</script>", print)
"""


def shade(browser, value):
    return int(browser.render(Workspace.of_page(f"<body bgcolor=#{value:02x}0000>")).pixels[0, 0, 0])


def family(pid):
    return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]


def survivors(processes, seconds=20):
    def alive(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    end = time.monotonic() + seconds
    while (left := list(filter(alive, processes))) and time.monotonic() < end:
        time.sleep(0.02)
    return left


def test_inside_a_running_event_loop():
    async def cell():
        with Browser() as browser:
            return shade(browser, 7)

    assert asyncio.run(cell()) == 7


def test_threads_share_a_browser_that_outlives_the_thread_that_started_it():
    with Browser() as browser:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda value: shade(browser, value), range(12))) == list(range(12))
            pid = browser.about().connection.pid
        assert shade(browser, 7) == 7
        assert browser.about().connection.pid == pid


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_in_the_middle_of_a_render_gets_its_own_browser():
    def in_child():
        with browser:
            assert shade(browser, 9) == 9

    def fork(tab):
        child = multiprocessing.get_context("fork").Process(target=in_child)
        child.start()
        child.join()
        return child.exitcode

    with Browser() as browser:
        pid = browser.about().connection.pid
        assert browser.visit(lambda path: None, "index.html", b"a", fork) == 0
        assert shade(browser, 7) == 7
        assert browser.about().connection.pid == pid


def test_a_pickled_copy_starts_its_own_chromium(browser):
    with pickle.loads(pickle.dumps(browser)) as copy:
        assert shade(copy, 7) == 7
        assert copy.about().connection.pid != browser.about().connection.pid


def test_a_page_that_hangs_is_blamed_and_the_next_one_renders():
    with Browser(seconds=0.5) as browser:
        with pytest.raises(PageError, match="did not finish rendering in time"):
            browser.render(LOOP, scripts=True)
        browser._seconds = 15
        assert shade(browser, 7) == 7


def test_a_page_is_not_blamed_where_every_page_fails(monkeypatch):
    def crash(tab):
        raise RendererCrash

    monkeypatch.setattr(Tab, "settle", crash)
    with Browser() as browser, pytest.raises(BrowserError, match="crashed"):
        shade(browser, 7)


@pytest.mark.parametrize("kills", [3, 4])
def test_a_page_is_blamed_only_when_its_renderer_dies_a_fourth_time(kills):
    left = [True] * kills

    def kill_renderers():
        if left and left.pop():
            for process in family(browser._running[0].connection.pid):
                with contextlib.suppress(psutil.NoSuchProcess):
                    if "--type=renderer" in " ".join(process.cmdline()):
                        process.kill()
            browser._running[0].connection.wait_until(lambda: False)

    blamed = pytest.raises(PageError, match="crashed") if kills == 4 else contextlib.nullcontext()
    with Browser() as browser, blamed:
        browser.render(Workspace.of_page("a"), meanwhile=kill_renderers)
    assert not left


def test_a_frozen_browser_is_replaced():
    with Browser(seconds=2) as browser:
        frozen = family(browser.about().connection.pid)
        os.killpg(frozen[0].pid, signal.SIGSTOP)
        assert shade(browser, 7) == 7
        assert survivors(frozen) == []


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "--type=renderer"])
def test_a_killed_browser_is_restarted(each_browser, victim):
    shade(each_browser, 1)
    processes = family(each_browser.about().connection.pid)
    victims = [process for process in processes if victim in " ".join(process.cmdline())]
    assert victims
    for process in victims:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    assert shade(each_browser, 7) == 7
    assert survivors(processes) == []


def test_an_interrupt_leaves_a_browser_that_works():
    def interrupt(tab):
        raise KeyboardInterrupt

    with Browser() as browser:
        with pytest.raises(KeyboardInterrupt):
            browser.visit(lambda path: None, "index.html", b"a", interrupt)
        assert shade(browser, 7) == 7


def test_a_browser_is_renewed_after_many_calls(monkeypatch):
    monkeypatch.setattr(browser_module, "_CALLS_PER_BROWSER", 3)
    with Browser() as browser:
        first = family(browser.about().connection.pid)
        assert [shade(browser, value) for value in range(4)] == list(range(4))
        assert survivors(first) == []


@pytest.mark.parametrize("closed", [True, False], ids=["closed", "dropped"])
def test_no_process_or_descriptor_is_left(chromium, closed):
    descriptors = psutil.Process().num_fds()
    browser = Browser()
    processes = family(browser.about().connection.pid)
    if closed:
        browser.close()
    else:
        del browser
    assert survivors(processes) == []
    assert psutil.Process().num_fds() <= descriptors


def test_no_process_outlives_a_killed_parent(chromium, tmp_path_factory):
    """The parent has forked a child that lives on, and its page is stuck in a loop."""
    environment = {**os.environ, "TMPDIR": str(tmp_path_factory.mktemp("t"))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PARENT], env=environment, **pipes) as parent:
        processes = family(int(parent.stdout.readline()))
        parent.kill()
        assert len(processes) > 1
        assert survivors(processes) == []


@pytest.mark.parametrize(
    ("script", "reason"),
    [("echo broken >&2", "broken"), ("exec sleep 60", "did not answer")],
    ids=["exits", "hangs"],
)
def test_a_chromium_that_does_not_work_is_never_blamed_on_the_page(tmp_path, monkeypatch, script, reason):
    program = tmp_path / "chromium"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv(SETTING, str(program))
    monkeypatch.setattr(launch, "_START_SECONDS", 0.3)
    with pytest.raises(BrowserError, match=f"web2code doctor.*{reason}"):
        shade(Browser(), 7)
