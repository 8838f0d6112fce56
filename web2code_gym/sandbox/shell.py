"""One shell command on a workspace."""

from contextlib import closing

from pydantic import Base64Bytes, TypeAdapter

from web2code_gym.errors import PatchError
from web2code_gym.limits import MAX_LOG_CHARS, MAX_SITE_BYTES
from web2code_gym.sandbox.config import Sandbox
from web2code_gym.sandbox.deadline import Deadline
from web2code_gym.sandbox.process import SandboxProcess
from web2code_gym.workspace import Workspace
from web2code_gym.workspace.folders import checked

_CHANGES: TypeAdapter[dict[str, bytes | None]] = TypeAdapter(dict[str, Base64Bytes | None])


def run_command(files: Workspace, command: str, config: Sandbox) -> tuple[Workspace, str]:
    """The files afterwards, and what it printed. A command that is stopped changes nothing."""
    with closing(SandboxProcess(files, ["bash", "-c", command], config, tracks=True)) as process:
        deadline = Deadline(config.command_seconds, config.build_seconds, process.is_busy)
        while (code := process.state().code) is None and deadline.left > 0:
            deadline.pause()
        note = f"Exit status {code}."
        try:
            if code is None:
                raise PatchError(f"It was stopped after {deadline}.")
            with process.fetch(b"changes") as line, line.makefile("rb") as stream:
                if len(changes := stream.read(MAX_SITE_BYTES + 1)) > MAX_SITE_BYTES:
                    raise PatchError("It wrote too much.")
            files = checked(files.with_files(_CHANGES.validate_json(changes)))
        except PatchError as error:
            note = f"{error} Its changes to the files were dropped."
        except (OSError, ValueError):
            note = "Its changes to the files were dropped."
    return files, f"{process.log.rstrip()}\n{note}".lstrip()[-MAX_LOG_CHARS:]
