# From the repository's root, or with its git URL in place of the dot:
#
#   docker build --file docker/Dockerfile --tag hebbd .
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
WORKDIR /source
COPY scripts/setup scripts/
RUN scripts/setup build
COPY . .
RUN cmake -B /build -G Ninja && cmake --build /build --target package

FROM $BASE
RUN --mount=from=build,source=/build,target=/build \
    useradd --uid 4322 --user-group --home-dir /var/lib/hebbd --shell /usr/sbin/nologin hebbd && \
    apt-get update && apt-get install --yes --no-install-recommends /build/hebbd_*.deb && \
    apt-get clean && rm -rf /var/lib/apt/lists/*
USER 4322:4322
ENV HEBBD_LISTEN=0.0.0.0:4322 HEBBD_DATA=/var/lib/hebbd
VOLUME /var/lib/hebbd
EXPOSE 4322
HEALTHCHECK --interval=30s --timeout=5s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/${HEBBD_LISTEN##*:} && printf 'GET /healthz HTTP/1.0\\r\\n\\r\\n' >&3 && grep -qx ok <&3"]
ENTRYPOINT ["hebbd"]
CMD ["serve"]
