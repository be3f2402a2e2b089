# One image for servers, workers and the command line. See docs/deployment.md.
FROM node:22-bookworm-slim AS node

FROM python:3.11-slim-bookworm AS build
# The wheel's build hook builds the studio.
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
COPY . /source
ARG EXTRAS=postgres,s3,script,mysql,sftp,azure,kafka
RUN python -m venv /opt/siftwell \
    && /opt/siftwell/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source[${EXTRAS}]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/siftwell /opt/siftwell
RUN useradd --system --uid 8740 --create-home siftwell \
    && install -d -o siftwell -m 700 /var/lib/siftwell \
    && install -d -o siftwell /srv/dropzones
USER 8740
WORKDIR /home/siftwell
ENV PATH=/opt/siftwell/bin:$PATH SIFTWELL_HOME=/var/lib/siftwell PYTHONUNBUFFERED=1
EXPOSE 8740
# A worker then puts its runs back in the queue at once.
STOPSIGNAL SIGINT
ENTRYPOINT ["siftwell"]
CMD ["serve", "--host", "0.0.0.0"]
