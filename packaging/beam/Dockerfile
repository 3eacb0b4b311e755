# An image for Beam's workers, with rlens and this package. From the top of the checkout, on Debian 12:
#
#   ./dev package
#   docker build -f packaging/beam/Dockerfile --build-arg BEAM_VERSION=2.79.0 -t recordlens-beam .
#
# BEAM_VERSION, and the version of Python, must be those of the machine that starts the job.
ARG BEAM_VERSION
FROM apache/beam_python3.11_sdk:${BEAM_VERSION} AS beam

FROM python:3.11-slim-bookworm
ARG BEAM_VERSION
COPY build/package/*.deb /tmp/recordlens/
COPY packaging/beam /tmp/recordlens/beam
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/recordlens/*.deb \
 && pip install --no-cache-dir "apache-beam[gcp]==${BEAM_VERSION}" /tmp/recordlens/beam \
 && rm -rf /tmp/recordlens /var/lib/apt/lists/*
COPY --from=beam /opt/apache/beam /opt/apache/beam
ENTRYPOINT ["/opt/apache/beam/boot"]
