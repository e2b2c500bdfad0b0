# Ownhand on one machine. docs/deployment.md shows how to make the .env file that holds the three secrets.
name: ownhand

x-confined: &confined
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-environment: &environment
  OWNHAND_INTERNAL_KEY: ${OWNHAND_INTERNAL_KEY:?put a long random secret in .env}
  OWNHAND_REDIS_URL: redis://redis:6379/0
  OWNHAND_REDIS_PASSWORD: &redis-password ${OWNHAND_REDIS_PASSWORD:?put a long random secret in .env}
  OWNHAND_STORE_URL: /data/store
  OWNHAND_SEGMENTATION_ADDRESS: dns:///segmentation:50052
  OWNHAND_TRAINING_ADDRESS: dns:///training:50053
  OWNHAND_SYNTHESIS_ADDRESS: dns:///synthesis:50054
  OWNHAND_METRICS_PORT: "9464"

x-process: &process
  <<: *confined
  image: ownhand:0.1.0
  # The gateway's `build` makes it.
  pull_policy: never
  environment: *environment
  volumes: ["store:/data"]
  networks: [inside]
  stop_grace_period: 30s
  depends_on: [redis]

services:
  gateway:
    <<: *process
    build: ..
    command: [serve, gateway]
    environment:
      <<: *environment
      OWNHAND_API_KEY: ${OWNHAND_API_KEY:?put a long random secret in .env}
    networks: [inside, outside]
    # On loopback, because there is no TLS here. Put a TLS proxy in front to serve other machines.
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:50051:50051"]
    depends_on: [segmentation, training, synthesis]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/readyz')"]
      interval: 10s
      start_period: 60s

  segmentation:
    <<: *process
    command: [serve, segmentation]
    volumes: []

  training:
    <<: *process
    command: [serve, training]

  worker:
    <<: *process
    command: [serve, worker]
    depends_on: [redis, segmentation]

  synthesis:
    <<: *process
    command: [serve, synthesis]

  redis:
    <<: *confined
    image: redis:8-alpine
    user: redis
    entrypoint: [redis-server]
    command: [--requirepass, *redis-password, --save, "", --maxmemory, 256mb, --maxmemory-policy, volatile-lru]
    networks: [inside]

networks:
  inside: {internal: true}
  outside: {}

volumes:
  store: {}
