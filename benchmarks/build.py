"""`web2code build` with two workers against one: python -m benchmarks.build [--pinned] SOURCE...

Chromium's threads let a lone worker use more than one core. `--pinned` gives each build only as many cores
as it has workers, as on a machine that is full of them.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from benchmarks.memory import private_megabytes
from web2code_gym.tools.building.worker import PageBuilder
from web2code_gym.workspace import content_hash

TARGET = 1.6
COMMAND = [sys.executable, "-c", "from web2code_gym.cli import app; app()", "build"]


def worker_megabytes(driver: psutil.Process) -> float:
    """The largest worker, with its browser."""
    sizes = [0.0]
    for child in driver.children(recursive=True):
        with suppress(psutil.Error):
            if PageBuilder.__name__ in " ".join(child.cmdline()):
                sizes.append(sum(map(private_megabytes, [child, *child.children(recursive=True)])))
    return max(sizes)


def build(arguments: list[str], workers: int, pinned: bool) -> tuple[float, str]:
    """The seconds of the whole command, and a digest of all that it wrote."""
    cores = sorted(os.sched_getaffinity(0))[: workers if pinned else None]
    with tempfile.TemporaryDirectory() as scratch:
        out, began, samples = Path(scratch, "set"), time.monotonic(), []
        command = [*COMMAND, *arguments, "--out", str(out), "--workers", str(workers)]
        with psutil.Popen(
            command, stdout=subprocess.PIPE, preexec_fn=lambda: os.sched_setaffinity(0, cores)
        ) as driver:
            for line in driver.stdout:
                with suppress(psutil.Error):
                    if line.startswith(b"["):
                        cpu = sum(driver.cpu_times()[:2])
                        samples.append((private_megabytes(driver), worker_megabytes(driver), cpu))
            assert driver.wait() == 0
        seconds = time.monotonic() - began
        files = sorted(file for file in out.rglob("*") if file.is_file())
        digest = content_hash(part for f in files for part in (bytes(f.relative_to(out)), f.read_bytes()))
    quarter = max(1, len(samples) // 4)
    print(f"{workers} worker(s) on {len(cores)} core(s): {len(samples)} pages in {seconds:.0f} s")
    for column, name in enumerate(["driver", "a worker with its browser"]):
        sizes = [each[column] for each in samples]
        early, late = median(sizes[quarter : 2 * quarter] or sizes), median(sizes[-quarter:])
        print(f"  {name}: {early:.0f} MB in the second quarter of the pages, {late:.0f} MB in the last")
    print(f"  driver: {1000 * (samples[-1][2] - samples[0][2]) / len(samples):.0f} ms of CPU a page")
    return seconds, digest


def main() -> None:
    arguments = [each for each in sys.argv[1:] if each != "--pinned"]
    (one, first), (two, second) = (build(arguments, count, "--pinned" in sys.argv) for count in (1, 2))
    if first != second:
        sys.exit("The two task sets differ.")
    print(f"The two task sets are identical. Two workers are {one / two:.2f}x as fast as one.")
    sys.exit(0 if one / two >= TARGET else f"Below the target of {TARGET}x.")


if __name__ == "__main__":
    main()
