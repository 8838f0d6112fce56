"""A head node without CPUs, and Ray's own autoscaler, v1 or v2, which adds nodes as processes on loopback.

Prints the address, and ends with stdin.
"""

import json
import os
import socket
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
os.environ |= {"RAY_FAKE_CLUSTER": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1"}

from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID, FakeMultiNodeProvider

V2 = sys.argv[1] == "v2"
if V2:
    os.environ["RAY_enable_autoscaler_v2"] = "1"  # noqa: SIM112
    os.environ["RAY_CLOUD_INSTANCE_ID"] = os.environ["RAY_OVERRIDE_NODE_ID_FOR_TESTING"] = FAKE_HEAD_NODE_ID

STORE = 100_000_000
NODE = {"resources": {"CPU": 1, "object_store_memory": STORE}, "node_config": {}, "max_workers": 1}
HEAD, NO_ROOM = "ray.head.default", {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0}
CLUSTER = {"cluster_name": "test", "max_workers": 1, "head_node_type": HEAD, "idle_timeout_minutes": 5}
# Ray reads these without a default.
CLUSTER |= {"auth": {}, "docker": {}, "file_mounts": {}, "cluster_synced_files": [], "upscaling_speed": 1}
CLUSTER |= {f"{name}_commands": [] for name in ("setup", "head_setup", "worker_setup", "initialization")}
CLUSTER |= {"head_start_ray_commands": [], "worker_start_ray_commands": []}

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
with tempfile.TemporaryDirectory() as folder:
    # Under its own name, the provider needs a file that Ray's wheel lacks.
    provider = {"type": "external", "module": f"{FakeMultiNodeProvider.__module__}.FakeMultiNodeProvider"}
    provider |= {"gcs_address": f"127.0.0.1:{port}", "use_node_id_as_ip": True}
    provider |= {"disable_node_updaters": True, "disable_launch_config_check": True}
    provider |= {"launch_multiple": True, "head_node_id": FAKE_HEAD_NODE_ID} if V2 else {}
    config = CLUSTER | {"provider": provider, "available_node_types": {"worker": NODE, HEAD: NO_ROOM}}
    Path(folder, "config.json").write_text(json.dumps(config))
    options = [
        f"--port={port}",
        "--num-cpus=0",
        f"--object-store-memory={STORE}",
        "--include-dashboard=false",
    ]
    options += [f"--autoscaling-config={folder}/config.json", f"--temp-dir={folder}", "--block"]
    head = psutil.Popen(
        [Path(sys.executable).with_name("ray"), "start", "--head", *options], stdout=sys.stderr
    )
    try:
        while head.poll() is None and not Path(folder, "ray_current_cluster").exists():
            time.sleep(0.2)
        print(f"127.0.0.1:{port}", flush=True)
        sys.stdin.read()
    finally:
        family = [head, *head.children(recursive=True)]
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(family, 10)
