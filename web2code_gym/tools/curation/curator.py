"""The checks that a build was asked for. Each raises `PageError` with the reason why a page may not stay."""

from dataclasses import dataclass

from web2code_gym.browser import Browser, Snapshot
from web2code_gym.errors import PageError
from web2code_gym.models import Endpoint
from web2code_gym.tools.curation.checks import check_not_empty, check_styled, rate_quality
from web2code_gym.tools.curation.duplicates import Signature, minhash
from web2code_gym.workspace import Viewport, Workspace

DEFAULT_MIN_QUALITY = 0.5


@dataclass(frozen=True)
class Curation:
    by_structure: bool = True
    judge: Endpoint | None = None
    min_quality: float = DEFAULT_MIN_QUALITY

    def check(self, workspace: Workspace, snapshot: Snapshot, browser: Browser) -> Signature | None:
        """Gives what its near-duplicates are found by, if they are looked for."""
        if not self.by_structure:
            return None
        check_not_empty(snapshot)
        check_styled(workspace, snapshot, browser)
        return minhash(snapshot, workspace.viewport)

    def rate(self, snapshot: Snapshot, viewport: Viewport) -> list[str]:
        """The model's score as a note."""
        if self.judge is None:
            return []
        quality = round(rate_quality(snapshot, viewport, self.judge), 2)
        if quality < self.min_quality:
            raise PageError(f"Low quality: {self.judge.model} gave {quality:g}, under {self.min_quality:g}.")
        return [f"Quality {quality:g}."]
