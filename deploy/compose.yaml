# Holdout Lab behind Caddy, which adds TLS. The settings are in .env: see docs/hosting.md.
name: holdout-lab

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  ulimits:
    nofile: 16384
  logging:
    driver: local  # it limits the log's size

services:
  lab:
    <<: *service
    build: ..
    command:
      - --${LAB_MODE:-classroom}
      - --public-url=https://${LAB_HOST:?Copy example.env to .env and fill it in}${LAB_PATH:-}
      - --port=8501
      - --no-browser
    environment:
      FORWARDED_ALLOW_IPS: &proxy ${LAB_NETWORK:-172.30.85}.2  # only Caddy may say who is asking, and that it is over TLS
    volumes:
      - data:/data
      - ./backups:/backups
    cap_drop: [ALL]
    init: true  # it clears up ended workers
    stop_grace_period: 1m  # to save the latest work

  caddy:
    <<: *service
    image: caddy:2.11
    environment:
      LAB_HOST: ${LAB_HOST}
      LAB_PATH: ${LAB_PATH:-}
      LAB_TLS: ${LAB_TLS:?Copy example.env to .env and fill it in}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ./certificates:/certificates:ro
      - caddy:/data
    networks:
      default:
        ipv4_address: *proxy

networks:
  default:
    ipam:
      config:
        - subnet: ${LAB_NETWORK:-172.30.85}.0/24
          ip_range: ${LAB_NETWORK:-172.30.85}.128/25  # so that no other container is given Caddy's address

volumes:
  data:
  caddy:
