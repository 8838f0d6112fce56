"""A site to build."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from web2code_gym.browser import Pixels
from web2code_gym.errors import TaskSetError
from web2code_gym.limits import MAX_PROTOTYPE_PIXELS
from web2code_gym.pages.sites.workflows import Workflow
from web2code_gym.workspace import Workspace

Level = Literal[1, 2, 3]
LEVELS: tuple[Level, ...] = 1, 2, 3
RESOURCES = "resources/"


@dataclass(frozen=True)
class SiteTask:
    name: str
    level: Level
    category: str
    requirements: str
    resources: Workspace
    """The files that a policy starts with."""
    prototypes: Mapping[str, bytes]
    workflows: tuple[Workflow, ...]
    solution: Mapping[str, bytes]
    """A reference solution, without the resources. The official tasks have none."""
    translations: bytes = b""
    """The content of `translations.json`."""

    @property
    def unused_prototypes(self) -> tuple[str, ...]:
        """No workflow captures them."""
        named = {name for each in self.workflows for name in each.prototype}
        return tuple(name for name in self.prototypes if name not in named)

    def prototype(self, name: str) -> Pixels:
        try:
            with Image.open(io.BytesIO(self.prototypes[name])) as picture:
                if picture.width * picture.height > MAX_PROTOTYPE_PIXELS:
                    raise OSError(f"it has over {MAX_PROTOTYPE_PIXELS:,} pixels")
                sheet = Image.new("RGB", picture.size, "white")
                sheet.paste(picture, mask=picture.convert("RGBA") if picture.has_transparency_data else None)
        except (OSError, Image.DecompressionBombError) as error:
            raise TaskSetError(f"The prototype {name!r} of {self.name} can't be read: {error}") from None
        return np.array(sheet)


def as_prototype(screenshot: Pixels) -> bytes:
    file = io.BytesIO()
    Image.fromarray(screenshot).save(file, "JPEG", quality=90)
    return file.getvalue()
