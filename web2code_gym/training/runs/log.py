"""Reads and appends to `log.jsonl`. A line counts once its line end is written."""

import fcntl
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError

from web2code_gym.envs.registry import metrics_of
from web2code_gym.errors import RunError
from web2code_gym.training.runs.blobs import Blobs
from web2code_gym.training.runs.records import FORMAT_VERSION, RECORD, Episode, Failure, Header, Start
from web2code_gym.validation import WITH_ENDPOINT, first_fault

LOG = "log.jsonl"
TaskDigest = Callable[[int], str | None]
_MOST_NAMED = 5
# These decide how fast a run goes and how far, but not what an episode is.
_FREE_TO_CHANGE = (
    "episodes",
    "resources.",
    "base_url",
    "server.",
    "engine.replicas",
    "engine.gpus",
    "engine.batch",
    "engine.options.gpu_memory_utilization",
    "env.tasks",
    *(f"env.{user}.{key}" for user in WITH_ENDPOINT for key in ("base_url", "timeout", "retries", "cache")),
)


class Run:
    """A log as it stood when it was opened. Episodes stay on disk until they are asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser()
        self.blobs = Blobs(self.folder)
        self.starts: list[Start] = []
        self.failures: dict[int, Failure] = {}
        """The last one of each episode that has not finished since."""
        self.offsets: dict[int, int] = {}
        self.tasks: dict[tuple[int, str], str] = {}
        """The names of the tasks that were played, by index and digest, where the log has that."""
        self.revisions: set[int] = set()
        """Of the finished episodes. There are two only if a release that knew of none resumed the run."""
        self._file = self.folder / LOG
        if not self._file.is_file():
            raise RunError(f"{folder} holds no run. `web2code eval` makes one.")
        with self._file.open("rb") as lines:
            self.header = self._header(lines.readline())
            self.metrics = metrics_of(self.header.config["env_id"])
            self.size = lines.tell()
            for number, line in enumerate(lines, 2):
                if not line.endswith(b"\n"):
                    break
                if line.strip():
                    self._index(line, number)
                self.size += len(line)

    @property
    def config(self) -> dict[str, Any]:
        return self.starts[-1].config if self.starts else self.header.config

    @property
    def was_played(self) -> bool:
        """False for the log of `web2code score`, which has asked no policy."""
        return "sampling" in self.config

    def check_has_answers(self) -> None:
        if not self.was_played:
            raise RunError(f"{self.folder} was written by `web2code score`, and holds no prompts or answers.")

    def episode(self, number: int) -> Episode:
        with self._file.open("rb") as lines:
            lines.seek(self.offsets[number])
            return Episode.model_validate_json(lines.readline())

    def episodes(self) -> Iterator[Episode]:
        """By number, so that nothing depends on the order in which they finished."""
        return map(self.episode, sorted(self.offsets))

    def _header(self, line: bytes) -> Header:
        try:
            header = Header.model_validate_json(line.decode("utf-8-sig"))
        except ValueError:
            raise RunError(f"{self._file} is not a run log.") from None
        if header.version > FORMAT_VERSION:
            raise RunError(
                f"{self._file} has run-log format {header.version}. Upgrade web2code-gym to read it."
            )
        return header

    def _index(self, line: bytes, number: int) -> None:
        try:
            record = RECORD.validate_json(line)
            for step in record.steps if isinstance(record, Episode) else ():
                if "score" in step.info:
                    self.metrics.shape.check(step.info)
        except ValidationError as error:
            raise RunError(
                f"Line {number} of {self._file} is damaged: {first_fault(error)[1]}."
                " Delete that line, and a resumed run plays its episode again."
            ) from None
        if isinstance(record, Start):
            self.starts.append(record)
        elif isinstance(record, Episode):
            self.offsets.setdefault(record.episode, self.size)
            if record.task_digest:
                self.tasks[record.task, record.task_digest] = record.page
            self.failures.pop(record.episode, None)
            self.revisions.add(self.starts[-1].revision if self.starts else 1)
        elif record.episode not in self.offsets:
            self.failures[record.episode] = record


class RunWriter:
    def __init__(
        self, folder: Path, file: BinaryIO, finished: set[int], revisions: set[int], task_digest: TaskDigest
    ) -> None:
        self.blobs, self._file, self.finished = Blobs(folder), file, finished
        self._folder, self._revisions, self._task_digest = folder, revisions, task_digest

    def check_revision(self, revision: int) -> None:
        """Call it before adding episodes. A run that needs none may be of any revision."""
        if others := self._revisions - {revision}:
            raise RunError(
                f"The episodes in {self._folder} were scored by revision {min(others)} of the reward, and"
                f" this release has revision {revision}. A run can't mix them. Score its answers again with"
                f" `web2code rescore {shlex.quote(str(self._folder))} --out NEW`, which does not ask the"
                " policy, and then resume with `--out NEW`. Or start afresh in another folder."
            )

    def append(self, record: BaseModel) -> None:
        if isinstance(record, Episode):
            record = record.model_copy(update={"task_digest": self._task_digest(record.task) or ""})
        self._file.write(record.model_dump_json().encode() + b"\n")
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def writing_run(folder: Path, header: Header, task_digest: TaskDigest | None = None) -> Iterator[RunWriter]:
    """Starts a run, or resumes the same one. A task may change until one of its episodes has finished."""

    def own_digest(task: int) -> str | None:
        digest = task_digest and task_digest(task)
        return None if digest == header.tasks else digest

    if not (folder / LOG).exists() and folder.exists() and any(folder.glob("[!.]*")):
        raise RunError(f"{folder} is not empty and holds no run. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOG).open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise RunError(f"Another process is writing to the run in {folder}.") from None
        file.seek(0)
        first = file.readline()
        # Half a header is all that a crash at the very start leaves.
        begun = first.endswith(b"\n") or not header.model_dump_json().encode().startswith(first)
        if begun and (run := Run(folder)).offsets:
            found = changes_in_words(run.header.config, header.config)
            found += ["the tasks differ"] * (run.header.tasks != header.tasks)
            if found := found or (_changed_tasks(run, task_digest) if task_digest else []):
                raise RunError(f"{folder} holds a different run: {'; '.join(found)}. Choose another folder.")
            file.truncate(run.size)
            yield RunWriter(folder, file, set(run.offsets), run.revisions, own_digest)
        else:
            # Nothing has finished, as after a wrong model name, so there is nothing to mix up or lose.
            file.truncate(0)
            writer = RunWriter(folder, file, set(), set(), own_digest)
            writer.append(header)
            yield writer


def _changed_tasks(run: Run, task_digest: TaskDigest) -> list[str]:
    names = sorted({name for (task, digest), name in run.tasks.items() if task_digest(task) != digest})
    shown = ", ".join(names[:_MOST_NAMED]) + " and others" * (len(names) > _MOST_NAMED)
    return [f"the files of {shown} have changed since they were played"] * bool(names)


def differences(one: dict[str, Any], other: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Between two stored configs, in what decides an episode."""
    old, new = dict(_flat(one)), dict(_flat(other))
    return {
        key: (old.get(key), new.get(key))
        for key in old | new
        if old.get(key) != new.get(key) and not key.startswith(_FREE_TO_CHANGE)
    }


def changes_in_words(stored: dict[str, Any], wanted: dict[str, Any], free: tuple[str, ...] = ()) -> list[str]:
    """Keys that start with one of `free` may change too."""
    return [
        f"{key} was {old!r} and is now {new!r}"
        for key, (old, new) in differences(stored, wanted).items()
        if not key.startswith(free)
    ]


def _flat(config: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
