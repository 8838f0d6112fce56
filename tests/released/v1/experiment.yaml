version: 1
run:
  env_id: MTWeb2Code-micro-v0
  env: {turns: 5}
arms:
  golden:
    env: {history: golden}
  chained:
    env: {history: chained}
