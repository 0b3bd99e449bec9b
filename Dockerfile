# Holdout Lab for a school's server. deploy/compose.yaml builds and runs it: see docs/hosting.md.
FROM python:3.11-slim-bookworm

ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV VIRTUAL_ENV=/opt/lab \
    PATH=/opt/lab/bin:$PATH \
    UV_NO_CACHE=1 \
    UV_COMPILE_BYTECODE=1 \
    PYTHONUNBUFFERED=1 \
    HOLDOUT_LAB_DATA=/data \
    HOLDOUT_LAB_MODELS=/opt/models
WORKDIR /src

# The CPU build of torch goes first, or the other libraries would bring gigabytes for graphics cards.
COPY requirements.txt requirements.lock ./
RUN python3 -m venv /opt/lab \
    && pip install --no-cache-dir --constraint requirements.lock uv \
    && uv pip install --constraint requirements.lock --no-deps --default-index "$TORCH_INDEX" torch \
    && uv pip install --constraint requirements.lock --requirements requirements.txt

COPY . .
RUN uv pip install --constraint requirements.lock ".[cluster]" \
    && holdout-lab pretrained --download all \
    && chmod -R a+rX /opt/lab/lib/*/site-packages/lab /opt/models \
    && useradd --uid 10001 --create-home lab \
    && install -d -o lab -g lab -m 700 /data

USER 10001
WORKDIR /home/lab
VOLUME /data
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=60s --start-period=2m CMD ["holdout-lab", "health"]
ENTRYPOINT ["holdout-lab"]
CMD ["--classroom", "--port=8501", "--no-browser"]
