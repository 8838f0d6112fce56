# docker build --target cpu --tag web2code .     docs/install.md says how to run it.
FROM debian:bookworm-slim AS base
ENV DEBIAN_FRONTEND=noninteractive PIP_NO_CACHE_DIR=1 LANG=C.UTF-8
ENV PATH=/opt/web2code/.venv/bin:/usr/local/bin:/usr/bin:/usr/sbin
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates make python3-venv \
    && rm -rf /var/lib/apt/lists/* && useradd --create-home --uid 1000 web2code
# Root installs the libraries, Node and the packages that sites use. The image's user reads them, and adds more.
ENV WEB2CODE_LIBRARIES=/opt/web2code/libraries WEB2CODE_PACKAGES=/opt/web2code/packages
WORKDIR /opt/web2code
COPY Makefile pyproject.toml constraints.txt constraints-gpu.txt constraints-openenv.txt README.md LICENSE ./
COPY configs configs
COPY web2code_gym web2code_gym

FROM base AS gpu
# Triton compiles its launchers when it runs. CUDA's libraries come with torch.
RUN apt-get update && apt-get install -y --no-install-recommends g++ python3-dev && rm -rf /var/lib/apt/lists/*
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
ARG EXTRAS=ray,trl,vllm
ARG PINS=constraints-gpu.txt
RUN make install EXTRAS=$EXTRAS PINS=$PINS && chown web2code packages packages/sites && rm -rf /var/lib/apt/lists/*
USER web2code
WORKDIR /home/web2code
ENTRYPOINT ["web2code"]
CMD ["demo"]

FROM base AS cpu
ARG EXTRAS=ray
ARG PINS=constraints.txt
RUN make install EXTRAS=$EXTRAS PINS=$PINS && chown web2code packages packages/sites && rm -rf /var/lib/apt/lists/*
USER web2code
WORKDIR /home/web2code
ENTRYPOINT ["web2code"]
CMD ["demo"]
