"""Makes a folder of unpacked npm packages, with the index that programs/installer.cjs reads."""

import json
import platform
import shutil
import subprocess
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from web2code_gym.errors import LibraryError
from web2code_gym.store.contents import PROGRAMS
from web2code_gym.store.registry import Pin, configured_registry, tarball
from web2code_gym.store.runtime import NPM_FOLDER, path_with, run_tool

INDEX = "index.json"
Index = dict[str, dict[str, dict[str, Any]]]
"""Name -> version -> the part of its package.json that an install needs."""

_PROCESSORS = {"x86_64": "x64", "aarch64": "arm64"}
_INDEXED = (
    "dependencies",
    "optionalDependencies",
    "peerDependencies",
    "peerDependenciesMeta",
    "bin",
    "engines",
)
_RESOLVE = "install --package-lock-only --legacy-peer-deps --force --ignore-scripts --no-audit --no-fund"
_INSTALLER = PROGRAMS / "installer.cjs"
_DOWNLOADS_AT_ONCE = 8
# SQLite then compiles in seconds instead of minutes, and no site's tests have enough data to notice.
_QUICKLY = dict.fromkeys(("CFLAGS", "CXXFLAGS"), "-O0 -g0")


def split_spec(spec: str) -> tuple[str, str]:
    name, _, wanted = spec[1:].partition("@")
    return spec[0] + name, wanted or "latest"


def resolve(specs: Sequence[str], node: Path, known: Collection[str] = ()) -> list[str]:
    """The lines of a pins file for them and all that they need. A peer that is `known` is left out."""
    # Under aliases, several versions of a package can stand side by side.
    wanted = {f"p{at}": "npm:{}@{}".format(*split_spec(spec)) for at, spec in enumerate(specs)}
    with TemporaryDirectory(prefix="web2code-") as name:
        (folder := Path(name)).joinpath("package.json").write_text(json.dumps({"dependencies": wanted}))
        words = [str(node.with_name("npm")), *_RESOLVE.split()]
        run_tool("npm could not find the packages", words, folder, PATH=path_with(node.parent))
        locked = json.loads((folder / "package-lock.json").read_bytes())["packages"]
    found = [
        (entry.get("name") or path.rpartition("node_modules/")[2], entry)
        for path, entry in locked.items()
        if path and not entry.get("inBundle")
    ]
    peers = {
        f"{peer}@{versions}"
        for _, entry in found
        for peer, versions in entry.get("peerDependencies", {}).items()
        if not entry.get("peerDependenciesMeta", {}).get(peer, {}).get("optional")
        and peer not in {*known, *dict(found)}
    }
    if peers - set(specs):
        return resolve([*specs, *sorted(peers)], node, known)
    return sorted({line for name, entry in found for line in _lines(name, entry)})


def _lines(name: str, entry: dict[str, Any]) -> Iterator[str]:
    """None for a package of another system, and a fourth word for one that needs a certain processor."""
    if "linux" in entry.get("os", ["linux"]) and entry.get("libc") != ["musl"] and "-musl" not in name:
        if "integrity" not in entry:
            raise LibraryError(f"{name} does not come from the npm registry, so it can't be stored.")
        line = f"{name} {entry['version']} {entry['integrity'].split()[0]}"
        processors = [each for each in _PROCESSORS.values() if each in entry.get("cpu", ())]
        yield from (f"{line} {each}" for each in processors) if "cpu" in entry else [line]


def pins_for_this_machine(lines: Iterable[str]) -> list[Pin]:
    ours = list[str](), [_PROCESSORS.get(platform.machine())]
    return [Pin(*words[:3]) for words in map(str.split, lines) if words[3:] in ours]


def read_index(folder: Path) -> Index:
    index: Index = json.loads((folder / INDEX).read_bytes())
    return index


def write_packages(folder: Path, pins: Sequence[Pin], node: Path, others: Sequence[Path] = ()) -> list[str]:
    """Returns why any was left out. `others` are folders that hold what these packages need."""
    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        unpack = partial(_unpack, folder=folder, registry=configured_registry())
        manifests = dict(zip(pins, pool.map(unpack, pins), strict=True))
        _write_index(folder, manifests)
        native = [pin for pin in pins if _needs_building(folder / str(pin))]
        build = partial(_build, folder=folder, node=node, others=others)
        failures = {pin: why for pin, why in zip(native, pool.map(build, native), strict=True) if why}
    _write_index(folder, {pin: each for pin, each in manifests.items() if pin not in failures})
    return list(failures.values())


def _unpack(pin: Pin, folder: Path, registry: str) -> dict[str, Any]:
    (place := folder / str(pin)).mkdir(parents=True)
    # Python's tarfile takes several times as long.
    words = ["tar", "-xz", "--strip-components=1", "--no-same-owner", "--delay-directory-restore"]
    done = subprocess.run(words, input=tarball(pin, registry), cwd=place, capture_output=True)
    if done.returncode:
        raise LibraryError(f"{pin} can't be unpacked: {done.stderr.decode(errors='replace')[-300:]}")
    # Packages are published with all kinds of permissions.
    run_tool(f"{pin} can't be unpacked", ["chmod", "-R", "u=rwX,go=rX", place])
    manifest: dict[str, Any] = json.loads((place / "package.json").read_bytes())
    return manifest


def _write_index(folder: Path, manifests: dict[Pin, dict[str, Any]]) -> None:
    index: Index = {}
    for pin, manifest in manifests.items():
        entry = {key: manifest[key] for key in _INDEXED if manifest.get(key)}
        entry["dependencies"] = {
            name: wanted
            for name, wanted in entry.get("dependencies", {}).items()
            if not (folder / str(pin) / "node_modules" / name).exists()
        }
        index.setdefault(pin.name, {})[pin.version] = entry
    (folder / INDEX).write_text(json.dumps(index))


def _needs_building(package: Path) -> bool:
    return (
        (package / "binding.gyp").exists() and not any(package.rglob("*.node")) and not _is_optional(package)
    )


def _is_optional(package: Path) -> bool:
    """Its binaries come as optional packages, one for each system."""
    optional = json.loads((package / "package.json").read_bytes()).get("optionalDependencies", {})
    return any("linux" in name for name in optional)


def _build(pin: Pin, folder: Path, node: Path, others: Sequence[Path]) -> str:
    """From source: install scripts fetch binaries that no hash covers, from hosts that no mirror has."""
    failure, prefix = f"{pin} could not be compiled", node.parents[1]
    # Without headers beside it, node-gyp downloads them.
    headers = [f"--nodedir={prefix}"] * (prefix / "include/node").is_dir()
    gyp = prefix / NPM_FOLDER / "node_modules/node-gyp/bin/node-gyp.js"
    stores = ":".join(map(str, (folder, *others)))
    with TemporaryDirectory(prefix="web2code-") as scratch:
        package = Path(scratch, "node_modules", pin.name)
        try:
            run_tool(failure, [node, _INSTALLER, str(pin)], Path(scratch), WEB2CODE_NPM=stores)
            words = [node, gyp, "rebuild", "--jobs=max", *headers]
            run_tool(failure, list(map(str, words)), package, PATH=path_with(node.parent), **_QUICKLY)
        except LibraryError as error:
            return str(error)
        (built := folder / str(pin) / "build/Release").mkdir(parents=True, exist_ok=True)
        for file in package.glob("build/Release/*.node"):
            shutil.copy(file, built)
    return ""
