# How far do judges agree on one run's answers? Name your judge below, and add an arm for each further one.
# web2code experiment configs/judges.yaml --policy MODEL --base-url URL --out runs/judges
version: 1
same_answers: true
run:
  env_id: MTWeb2Code-macro-v0
arms:
  deterministic:
    env: {judge: deterministic}
  vlm:
    env:
      judge: {model: my-judge, base_url: "http://127.0.0.1:8001/v1"}
