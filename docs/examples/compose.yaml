# Countersign on PostgreSQL. See ../deploy.md.
name: countersign

services:
  countersign:
    build: ../..
    restart: unless-stopped
    stop_grace_period: 20s
    depends_on:
      postgres: {condition: service_healthy}
    ports: ["127.0.0.1:8080:8080"]
    environment:
      COUNTERSIGN_DATABASE: postgres://countersign@postgres/countersign?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?put it into the file .env}
      COUNTERSIGN_CREDENTIALS_FILE: /data/countersign-app.json
    volumes: ["app:/data"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: countersign
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it into the file .env}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, countersign]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]

volumes:
  app:
  postgres:
