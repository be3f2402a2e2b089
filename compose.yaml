# Two servers and two workers on one catalog and one object store. See docs/deployment.md.
name: siftwell

x-store: &store
  AWS_ENDPOINT_URL: http://storage:8333
  AWS_ACCESS_KEY_ID: siftwell
  AWS_SECRET_ACCESS_KEY: ${STORAGE_SECRET:?Set it in .env, as docs/deployment.md shows}

x-siftwell: &siftwell
  build: .
  init: true
  restart: unless-stopped
  environment:
    <<: *store
    SIFTWELL_STORAGE: s3://siftwell
    SIFTWELL_CATALOG: postgresql://siftwell:${CATALOG_PASSWORD}@catalog/siftwell
    SIFTWELL_DROPZONES: /srv/dropzones
  volumes:
    - dropzones:/srv/dropzones
  depends_on:
    catalog: {condition: service_healthy}
    bucket: {condition: service_completed_successfully}

services:
  server:
    <<: *siftwell
    deploy: {replicas: 2}
    ports: ["127.0.0.1:8740-8741:8740"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://localhost:8740/api/health')"]
      start_period: 60s

  worker:
    <<: *siftwell
    command: [worker]
    deploy: {replicas: 2}

  catalog:
    image: postgres:15
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: siftwell
      POSTGRES_PASSWORD: ${CATALOG_PASSWORD:?Set it in .env, as docs/deployment.md shows}
    volumes:
      - catalog:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, localhost, -U, siftwell]
      interval: 2s
      retries: 30

  storage:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -s3, -s3.config=/keys.json, -master.telemetry=false, -master.peers=none]
    configs: [{source: keys, target: /keys.json}]
    volumes:
      - storage:/data

  # Makes the bucket, once the store answers.
  bucket:
    build: .
    depends_on: [storage]
    restart: on-failure:20
    environment: *store
    entrypoint:
      - python
      - -c
      - import boto3; s3 = boto3.client("s3"); s3.list_buckets()["Buckets"] or s3.create_bucket(Bucket="siftwell")

configs:
  keys:
    content: >-
      {"identities": [{"name": "siftwell", "actions": ["Admin"],
      "credentials": [{"accessKey": "siftwell", "secretKey": "${STORAGE_SECRET}"}]}]}

volumes:
  catalog:
  storage:
  dropzones:
