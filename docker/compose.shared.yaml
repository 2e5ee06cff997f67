# PostgreSQL, an S3 store, a server and two workers. Put two passwords of letters and digits in docker/.env, as
# DATABASE_PASSWORD and S3_SECRET. The server won't start until it has a key:
#   docker compose -f docker/compose.shared.yaml run --rm server key create --role admin --name NAME
#   docker compose -f docker/compose.shared.yaml up -d
name: sella-shared

x-sella: &sella
  build: { context: .., dockerfile: docker/Dockerfile }
  environment:
    SELLA_DATABASE_URL: postgres://sella:${DATABASE_PASSWORD:?}@postgres/sella
    SELLA_S3_ENDPOINT: http://s3:8333
    SELLA_S3_BUCKET: sella
    SELLA_S3_ACCESS_KEY_ID: sella
    SELLA_S3_SECRET_ACCESS_KEY: ${S3_SECRET:?}
  depends_on:
    postgres: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  # Longer than drain_timeout_s.
  stop_grace_period: 30s

services:
  server:
    <<: *sella
    # Plain HTTP, for a proxy on this machine that provides TLS.
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *sella
    command: [worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:15
    environment: { POSTGRES_USER: sella, POSTGRES_PASSWORD: "${DATABASE_PASSWORD:?}" }
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: [CMD, pg_isready, --host=127.0.0.1, --username=sella], interval: 2s, retries: 30 }
    restart: unless-stopped

  # Only SeaweedFS's S3 port checks a key, and no option opens that without a keyless gRPC port beside it.
  # So all its ports stay on loopback, and `s3` passes on that one.
  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    command: server -s3 -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=127.0.0.1 -s3.port=8334 -s3.port.iceberg=0 -master.telemetry=false
    environment: { AWS_ACCESS_KEY_ID: sella, AWS_SECRET_ACCESS_KEY: "${S3_SECRET:?}" }
    volumes: ["s3:/data"]
    # A container that restarts gets a new network, and cuts off any that had joined it. So the one that may crash joins.
    network_mode: service:s3
    depends_on:
      s3: { condition: service_started, restart: true }
    restart: unless-stopped

  s3:
    image: alpine/socat:1.8.0.0
    command: TCP-LISTEN:8333,fork,reuseaddr,nodelay,backlog=128 TCP:127.0.0.1:8334,nodelay
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

  # Makes the bucket. It answers 409 when the bucket is there already.
  bucket:
    image: curlimages/curl:8.11.1
    command: >-
      --silent --show-error --retry 60 --retry-delay 1 --retry-all-errors --request PUT
      --aws-sigv4 aws:amz:us-east-1:s3 --user sella:${S3_SECRET:?} --header x-amz-content-sha256:UNSIGNED-PAYLOAD
      http://s3:8333/sella
    depends_on: [seaweedfs]

volumes:
  postgres:
  s3:
