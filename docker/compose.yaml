# One machine, with SQLite. The server won't start until it has a key:
#   docker compose -f docker/compose.yaml run --rm sella key create --role admin --name NAME
#   docker compose -f docker/compose.yaml up -d
name: sella

services:
  sella:
    build: { context: .., dockerfile: docker/Dockerfile }
    # Plain HTTP, for a proxy on this machine that provides TLS.
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/data"]
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped
    # Longer than drain_timeout_s.
    stop_grace_period: 30s

volumes:
  data:
