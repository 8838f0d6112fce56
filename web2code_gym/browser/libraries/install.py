"""Makes the store. This is the only time that the libraries need a network."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

from web2code_gym.browser.libraries import store, tailwind
from web2code_gym.browser.libraries.catalog import SERVED, without_min
from web2code_gym.store.registry import Pin, configured_registry, download
from web2code_gym.workspace.folders import installing

_DOWNLOADS_AT_ONCE = 4


def install() -> None:
    registry = configured_registry()
    with (
        installing(store.location(), "The libraries", store.SETTING) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED) as archive,
        ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool,
    ):
        archive.writestr(store.PLAY, tailwind.bundle(partial(download, registry=registry), draft.parent))
        for kept in pool.map(partial(_files_to_keep, registry=registry), SERVED):
            for name, content in kept.items():
                archive.writestr(name, content)


def _files_to_keep(pin: Pin, registry: str) -> dict[str, bytes]:
    files = download(pin, registry)
    # Of two files with one name the later is kept, and the minified one has the longer path.
    return {
        f"{pin}/{without_min(path)}": files[path]
        for path in sorted(files, key=len)
        if SERVED[pin].serves(without_min(path)) or path.upper().startswith("LICENSE")
    }
