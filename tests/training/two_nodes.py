"""Two Ray nodes on loopback, the second with two declared GPUs. Prints the address, and ends with stdin."""

import os
import sys

os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}

from ray.cluster_utils import Cluster

NODE = {"num_cpus": 1, "object_store_memory": 100_000_000}

cluster = Cluster(initialize_head=True, head_node_args={**NODE, "num_gpus": 0, "include_dashboard": False})
try:
    cluster.add_node(**NODE, num_gpus=2)
    print(cluster.address, flush=True)
    sys.stdin.read()
finally:
    cluster.shutdown()
