# One image for every process: `serve gateway`, `serve synthesis`, `capture` and so on.
# BASE is any Debian image whose python3 is 3.11 or later and has venv and its C headers.
ARG BASE=python:3.11-slim

FROM ${BASE} AS build
# evdev builds from source.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev linux-libc-dev
RUN python3 -m venv /opt/uv && /opt/uv/bin/pip install --no-cache-dir uv==0.14.0
ENV PATH=/opt/uv/bin:$PATH \
    UV_PROJECT_ENVIRONMENT=/opt/ownhand \
    UV_PYTHON_DOWNLOADS=never \
    UV_NO_CACHE=1
WORKDIR /src

# The libraries first, so that a change of ours leaves their layer alone.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --all-extras --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --all-extras --no-editable

# numba keys its cache by processor. `generic` runs on every one of the image's architecture.
ENV NUMBA_CPU_NAME=generic
RUN /opt/ownhand/bin/python deploy/image/compile_kernels.py \
    && cp deploy/image/baked_kernels.py /opt/ownhand/lib/python3*/site-packages/ \
    && chmod -R a+rX /opt/ownhand

FROM ${BASE}
COPY --from=build /opt/ownhand /opt/ownhand
# With no setuid program there is no way up to root, even in a privileged kiosk pod.
RUN find /usr -xdev -type f -perm /6000 -exec chmod a-s {} + \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data ownhand \
    && install -d -o ownhand -g ownhand -m 700 /data
ENV PATH=/opt/ownhand/bin:$PATH \
    NUMBA_CPU_NAME=generic \
    NUMBA_CACHE_LOCATOR_CLASSES=baked_kernels.Locator \
    OWNHAND_DATA_DIR=/data \
    OWNHAND_HOST=0.0.0.0
USER 10001:10001
WORKDIR /data
EXPOSE 8080 50051
ENTRYPOINT ["ownhand"]
CMD ["--help"]
