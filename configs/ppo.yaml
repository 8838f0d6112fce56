# One seed of PPO on easy tasks, on a CPU.
version: 1
method: ppo
steps: 2560
env: {difficulty: easy, turns: 1}
resources: {workers: 1}
