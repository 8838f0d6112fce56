"""Files and patches. Nothing here needs a browser."""

from web2code_gym.workspace.files import ENTRY, Workspace, content_hash

__all__ = ["ENTRY", "Workspace", "content_hash"]
