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
os.environ |= {"RAY_FAKE_CLUSTER": "1", "AUTOSCALER_UPDATE_INTERVAL_S": "1", "RAY_AUTH_MODE": "disabled"}

from ray.autoscaler._private.fake_multi_node.node_provider import FAKE_HEAD_NODE_ID
from ray.cluster_utils import AutoscalingCluster

V2 = sys.argv[1] == "v2"
if V2:
    os.environ["RAY_enable_autoscaler_v2"] = "1"  # noqa: SIM112
    os.environ["RAY_CLOUD_INSTANCE_ID"] = os.environ["RAY_OVERRIDE_NODE_ID_FOR_TESTING"] = FAKE_HEAD_NODE_ID

STORE = 100_000_000
NODE = {"resources": {"CPU": 1, "object_store_memory": STORE}, "node_config": {}, "max_workers": 1}

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
with tempfile.TemporaryDirectory() as folder:
    # Its own `start` would stop every Ray on the machine.
    config = AutoscalingCluster({"CPU": 0}, {"worker": NODE}, autoscaler_v2=V2)._config
    config["provider"]["gcs_address"] = f"127.0.0.1:{port}"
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
