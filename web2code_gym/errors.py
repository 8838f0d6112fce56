"""Every error the package raises on purpose, sorted by whose fault it is."""


class Web2CodeError(Exception):
    """Base of all errors below."""


class PatchError(Web2CodeError):
    """A patch does not apply. The message is written for the policy that sent it."""


class PageError(Web2CodeError):
    """A page can't be used: it is past a limit, hangs the browser, or offers no task."""


class BuildError(Web2CodeError):
    """A project's source does not build. The message is written for the policy that changed it."""


class BrowserError(Web2CodeError):
    """Chromium is missing, or kept failing on a page that is not to blame. Never turned into a score."""


class TaskSetError(Web2CodeError):
    """A task set can't be read or written."""


class ModelError(Web2CodeError):
    """A model's server kept failing, or gave no usable answer. Never turned into a score."""


class ConfigError(Web2CodeError):
    """A config or an option is wrong, or needs a package that is not installed."""


class RunError(Web2CodeError):
    """A run's folder can't be used, or the run can't go on."""


class SandboxError(Web2CodeError):
    """There is no sandbox on this machine, or it did not start. Never turned into a score."""


class LibraryError(Web2CodeError):
    """CDN libraries, Node or packages are missing, or can't be installed. Never turned into a score."""
