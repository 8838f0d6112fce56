# Do errors snowball? See "By turn" in the report: the arms are the same at turn 0.
# web2code experiment configs/snowballing.yaml --policy MODEL --base-url URL --out runs/snowballing
version: 1
run:
  env_id: MTWeb2Code-micro-v0
  env: {turns: 5}
arms:
  golden:
    env: {history: golden}
  chained:
    env: {history: chained}
