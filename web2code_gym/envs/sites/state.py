"""A moment of an episode."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from web2code_gym.browser import Pixels
from web2code_gym.browser.live import Viewport
from web2code_gym.browser.png import decode_png
from web2code_gym.envs.core import EnvState

DEPLOYMENT_TRIES = 3


@dataclass(frozen=True, kw_only=True)
class SiteState(EnvState):
    """To a trainer, an episode is one turn with several attempts."""

    seed: int
    viewport: Viewport
    changes: Mapping[str, bytes | None] = field(default_factory=dict, repr=False)
    """To the task's resources."""
    failed_tries: int = 0
    submitted: bool = False
    paid: float = 0.0
    path: str = "/"
    screenshot: bytes = field(default=b"", repr=False)
    deploy_log: str = ""
    stopped: str = ""
    """Why the site was not up at the last look."""
    console_log: str = ""
    shell_log: str = ""

    def picture(self) -> Pixels:
        """White while no site is up."""
        width, height = self.viewport
        return (
            decode_png(self.screenshot).copy()
            if self.screenshot
            else np.full((height, width, 3), 255, np.uint8)
        )
