FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/artinv UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
WORKDIR /source
COPY pyproject.toml uv.lock README.md ./
COPY models models
COPY service service
COPY training training
RUN uv sync --locked --no-dev --no-editable --no-cache \
    && rm -r /opt/artinv/bin/artinv-train /opt/artinv/lib/python3.11/site-packages/artinv_training

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --no-create-home artinv && mkdir /models
COPY --from=build /opt/artinv /opt/artinv
# Every address of the container: what reaches it is decided where its port is published.
ENV PATH=/opt/artinv/bin:$PATH ARTINV_HOST=0.0.0.0 ARTINV_PORT=8000 ARTINV_MODELS=/models
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:' + os.environ['ARTINV_PORT'] + '/health/ready')"]
CMD ["artinv", "serve"]
