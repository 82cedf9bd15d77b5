# Any Debian-like base with python3 (3.11 or later) and its venv module will do.
ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/sqerr
WORKDIR /src
# To build without a package index, put wheels in wheels/ and pass --build-arg PIP_NO_INDEX=1.
ARG PIP_NO_INDEX=0
ENV PIP_FIND_LINKS=/src/wheels PIP_NO_CACHE_DIR=1
COPY requirements.txt wheel[s] wheels/
RUN /opt/sqerr/bin/pip install -r wheels/requirements.txt
COPY pyproject.toml README.md ./
COPY service service
RUN /opt/sqerr/bin/pip install --no-deps .

FROM ${BASE}
COPY --from=build /opt/sqerr /opt/sqerr
ENV PATH=/opt/sqerr/bin:$PATH SQERR_HOST=0.0.0.0 SQERR_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=20s \
    CMD ["python3", "-c", "import http.client as h, os, sys; c = h.HTTPConnection('127.0.0.1', int(os.environ['SQERR_PORT'])); c.request('GET', '/health/ready'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["sqerr"]
CMD ["serve"]
