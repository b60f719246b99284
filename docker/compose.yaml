# hebbd behind Caddy, which gets and renews the certificate:
#
#   SITE=lab.example.org docker compose --file docker/compose.yaml up --detach
#
# PREFIX=/lab/sim puts it at that path.
name: hebbd

services:
  hebbd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      HEBBD_PUBLIC_URL: https://${SITE:-localhost}${PREFIX:-}/
    volumes:
      - data:/var/lib/hebbd
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    ulimits:
      nofile: 20000
    stop_grace_period: 30s
    restart: unless-stopped

  caddy:
    image: caddy:2
    depends_on:
      hebbd:
        condition: service_healthy # by the image's HEALTHCHECK
    environment:
      SITE: ${SITE:-localhost}
      PREFIX: ${PREFIX:-}
      UPSTREAM: hebbd:4322
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  data:
  certificates:
