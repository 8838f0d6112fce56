# Does a caption help to rebuild a region? "By dimension" in the report shows where.
# web2code experiment configs/captions.yaml --policy MODEL --base-url URL --out runs/captions
version: 1
run:
  env_id: MTWeb2Code-macro-v0
  env: {history: golden}
arms:
  picture-only:
    env: {caption: false}
  with-caption:
    env: {caption: true}
