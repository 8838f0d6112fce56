"""A project's source -> a site, from a Node process that stays warm in the sandbox."""

import io
import os
import re
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from typing import Any, TypeVar
from urllib.parse import unquote, urlsplit

import orjson
import pybase64
from cachetools import LRUCache

from web2code_gym.browser import libraries
from web2code_gym.browser.app import ORIGIN
from web2code_gym.browser.site import Resource
from web2code_gym.errors import BuildError, LibraryError, SandboxError
from web2code_gym.limits import MAX_SITE_BYTES
from web2code_gym.projects import packages
from web2code_gym.projects.outline import Outline
from web2code_gym.projects.project import Project, as_source
from web2code_gym.sandbox import Sandbox
from web2code_gym.sandbox.process import SandboxProcess
from web2code_gym.store.runtime import find_node
from web2code_gym.workspace import ENTRY, Workspace
from web2code_gym.workspace.media_types import media_type_of

T = TypeVar("T")
_START_SECONDS, _BUILD_SECONDS = 60, 60
_STARTS, _TRIES = 3, 2
# Vite keeps a module for each build of each stylesheet.
_BUILDS_PER_PROCESS = 60
_STAMPED_BYTES = 20_000_000
_RULES = Sandbox(memory_mb=2048, life_seconds=30 * 86_400, cpu_seconds=30 * 86_400)
_LAUNCH = 'mv "$1" /tmp/own && ln -s "$2" /tmp/own/node_modules && exec "$3" "$4" /tmp/own/builder.mjs "$5"'
_NODE_FLAGS = "--max-old-space-size=768"


class _Stopped(SandboxError):
    """The process had started, and ended during the job each time."""


class Site:
    """What one build serves. It knows no other build's files."""

    def __init__(
        self, built: Mapping[str, bytes], files: Workspace, folders: list[str], packages: str
    ) -> None:
        self._built, self._files, self._folders, self._packages = built, files, folders, packages
        self.loaded: set[str] = set()

    def fetch(self, url: str) -> Resource | None:
        if url.startswith(ORIGIN):
            return self._file(unquote(urlsplit(url).path[1:]))
        if libraries.knows(url) and not libraries.installed():
            raise LibraryError(
                f"The project loads {url[:200]!r}, which is missing. Run: web2code doctor --fix"
            )
        return libraries.find(url)

    def page(self, route: str) -> Resource:
        """A route without a file is one of a single-page app."""
        path = unquote(urlsplit(route).path).lstrip("/")
        found = map(self._file, (path, f"{path.rstrip('/')}/{ENTRY}", f"{path}.html", ENTRY))
        pages = (each for each in found if each and each.media_type == "text/html")
        return next(pages, Resource(b"Not found", "text/html", lasts=False))

    def _file(self, path: str) -> Resource | None:
        data = self._built.get(path)
        for name in (os.path.join(each, path) for each in self._folders):  # noqa: PTH118
            data = self._files.get(name) if data is None else data
        # A package's stylesheet names its fonts and pictures by their place on disk.
        if (
            data is None
            and self._packages
            and (file := os.path.normpath(path.removeprefix("@fs"))).startswith(self._packages + "/")
        ):
            data = _read(file)
        if data is None:
            return None
        self.loaded.add(path)
        # Only these are named by their content. A later build's page could find any other in the cache.
        return Resource(data, media_type_of(path), lasts=path.startswith("@built/") and path in self._built)


class Builder:
    """It starts on demand, and holds only the source that it was last asked to build."""

    def __init__(self) -> None:
        self._stack, self._serves, self._builds = ExitStack(), "", 0
        self._process: SandboxProcess | None = None
        self._on_disk: dict[str, bytes] = {}
        self._linked: dict[str, bytes] = {}
        """The packages' code, which is sent only when it changes."""
        self._stamped: LRUCache[tuple[str, bytes], bytes] = LRUCache(_STAMPED_BYTES, len)

    def close(self) -> None:
        self._serves = ""
        self._stack.close()

    def outline(self, project: Project, path: str) -> Outline:
        # Offsets count UTF-16 units in Node, so wider letters are sent as one.
        text = re.sub("[\U00010000-\U0010ffff]", "\u4e00", project.sources[path])
        answer = self._retried(project, lambda: self._ask(do="outline", path=path, text=text))
        return Outline.model_validate(answer)

    def build(self, project: Project, files: Workspace) -> Site:
        """Raises `BuildError` if the source is to blame."""
        try:
            return self._retried(project, lambda: self._build(project, files))
        except _Stopped:
            if files is project.files:
                raise
            # On a machine that has run out of memory, say, every build would fail.
            self.build(project, project.files)
            raise BuildError(f"The build took over {_BUILD_SECONDS} s or {_RULES.memory_mb} MB.") from None

    def _retried(self, project: Project, job: Callable[[], T]) -> T:
        """The process may be killed from outside at any time. A job can't be blamed before it has begun."""
        starts = jobs = 0
        while starts < _STARTS and jobs < _TRIES:
            started = False
            try:
                self._start(project)
                started = True
                return job()
            except OSError as error:
                starts, jobs, failure = starts + (not started), jobs + started, error
                self.close()
        reason = (self._process and self._process.log.strip()[-500:]) or failure
        if started:
            raise _Stopped(f"The builder stopped: {reason}")
        raise SandboxError(f"The builder did not start: {reason}")

    def _build(self, project: Project, files: Workspace) -> Site:
        wanted = {path: data for path, data in files.items() if not project.is_fixed(path)}
        if not project.uses_vite:
            built = {
                path: self._stamp(path, data) for path, data in wanted.items() if project.is_editable(path)
            }
            return Site(built, files, [""], "")
        changes = {
            path: _sent(wanted.get(path), project.is_editable(path))
            for path in sorted({*wanted, *self._on_disk})
            if wanted.get(path) != self._on_disk.get(path)
        }
        self._on_disk, self._builds = wanted, self._builds + 1
        answer = self._ask(do="build", changes=changes)
        if "error" in answer:
            raise BuildError(answer["error"])
        built = {path: text.encode() for path, text in answer["files"].items()}
        self._linked = {path: text.encode() for path, text in answer["packages"].items()} or self._linked
        return Site(built | self._linked, files, answer["folders"], self._packages)

    def _stamp(self, path: str, data: bytes) -> bytes:
        if (path, data) not in self._stamped:
            text = as_source(data)
            self._stamped[path, data] = (
                self._ask(do="stamp", path=path, text=text)["text"].encode() if text else data
            )
        return self._stamped[path, data]

    def _start(self, project: Project) -> None:
        fixed = project.fixed_files
        if self._serves == f"{os.getpid()} {fixed.digest}" and self._builds < _BUILDS_PER_PROCESS:
            return
        self.close()
        node, own = find_node(), packages.installed(packages.own_files())
        theirs = (
            own if project.generated or not project.uses_vite else packages.installed(project.files)
        ).resolve()
        self._packages, self._on_disk, self._builds = f"{theirs}/node_modules" * project.uses_vite, {}, 0
        scripts = {f".builder/{name}": data for name, data in packages.own_files().items()}
        words = ".builder", f"{own}/node_modules", str(node), _NODE_FLAGS, self._packages
        rules = _RULES.model_copy(update={"runtimes": (own, theirs, node)})
        command = ["bash", "-c", _LAUNCH, "builder", *words]
        process = SandboxProcess(fixed.with_files(scripts), command, rules, with_store=False)
        self._process = self._stack.enter_context(closing(process))
        deadline = time.monotonic() + _START_SECONDS
        while not (port := re.search(r"Listening on (\d+)\.", process.log)):
            if process.state().code is not None or time.monotonic() > deadline:
                raise ConnectionError("it printed nothing")
            time.sleep(0.02)
        self._line = self._stack.enter_context(process.fetch(b"%d" % socket.AF_INET))
        self._line.connect(("127.0.0.1", int(port[1])))
        self._line.settimeout(_BUILD_SECONDS)
        self._answers: io.BufferedReader = self._stack.enter_context(self._line.makefile("rb"))
        self._serves = f"{os.getpid()} {fixed.digest}"

    def _ask(self, **request: object) -> dict[str, Any]:
        try:
            self._line.sendall(orjson.dumps(request) + b"\n")
            if not (line := self._answers.readline(MAX_SITE_BYTES)).endswith(b"\n"):
                raise ConnectionError("it gave no answer")
        except BaseException:
            self.close()  # Ctrl-C would leave an answer for the next request.
            raise
        answer: dict[str, Any] = orjson.loads(line)
        return answer


def _sent(data: bytes | None, editable: bool) -> dict[str, str] | None:
    if data is None:
        return None
    text = as_source(data) if editable else None
    return {"bytes": pybase64.b64encode_as_string(data)} if text is None else {"text": text}


def _read(file: str) -> bytes | None:
    try:
        with open(file, "rb") as stream:  # noqa: PTH123
            return stream.read()
    except (OSError, ValueError):
        return None
