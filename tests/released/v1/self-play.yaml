version: 1
method: self-play
steps: 1536
start_from: runs/ppo
game: {budget: 2, tries: 4}
resources: {workers: 1}
ppo: {batch: 128, gamma: 0.7, learning_rate: 0.001}
env: {difficulty: easy, turns: 1}
