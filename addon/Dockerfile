# Debian, because onnxruntime has no wheels for Alpine's musl.
FROM debian:trixie-slim

RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3-venv \
    && rm -rf /var/lib/apt/lists/*

COPY bundle /app/bundle
RUN python3 -m venv /app/venv \
    && /app/venv/bin/pip install --no-cache-dir --only-binary :all: \
        --constraint /app/bundle/constraints.txt /app/bundle/*.whl

COPY eveflow_addon /app/eveflow_addon

ENV PATH=/app/venv/bin:$PATH \
    PYTHONPATH=/app \
    PYTHONUNBUFFERED=1 \
    EVEFLOW_DATA_DIR=/data \
    EVEFLOW_URI=tcp://0.0.0.0:10300

EXPOSE 10300

# The port opens before any download. The start period ends early, at the first answer.
HEALTHCHECK --start-period=5m --interval=30s --timeout=20s --retries=4 \
    CMD ["python", "-m", "eveflow_addon.health"]

ENTRYPOINT ["python", "-m", "eveflow_addon"]
