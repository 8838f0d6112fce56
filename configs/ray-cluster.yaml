# For `ray up` on machines that you already have. docs/scaling.md says how many you need.
# Ray trusts whoever can reach its ports, so keep these on a private network. This file has never been run.
cluster_name: web2code
provider:
  type: local
  head_ip: HEAD_ADDRESS
  worker_ips: [WORKER_ADDRESS_1, WORKER_ADDRESS_2]
auth:
  ssh_user: USER
min_workers: 2
max_workers: 2
# Build the wheel first: python -m pip wheel --no-deps --wheel-dir dist .
file_mounts:
  ~/web2code-dist: ./dist
setup_commands:
  - python3 -m venv ~/web2code
  - ~/web2code/bin/pip install "$(ls ~/web2code-dist/*.whl)[ray]" "ray[default]"
  - ~/web2code/bin/web2code doctor --fix
  - grep -q web2code/bin ~/.bashrc || echo 'export PATH=~/web2code/bin:$PATH' >> ~/.bashrc
head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --include-dashboard=false --disable-usage-stats --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
