# The instep program without its window, as a relay or a dedicated host. From the top of the checkout:
#
#     docker build -f deploy/Dockerfile -t instep .
#     docker run --rm --network host instep relay --json
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
    g++ cmake ninja-build libxxhash-dev libenet-dev libsodium-dev libzstd-dev libcli11-dev libtomlplusplus-dev \
    nlohmann-json3-dev libfmt-dev libcurl4-openssl-dev libwebsockets-dev
COPY . /source
RUN cmake -S /source -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release -DINSTEP_AGONES=ON -DINSTEP_BUILD_VIEWER=OFF \
    -DINSTEP_BUILD_TESTS=OFF -DINSTEP_BUILD_EXAMPLES=OFF \
    && cmake --build /build --target instep && strip /build/instep

FROM debian:12-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
    libenet7 libsodium23 libzstd1 libtomlplusplus3 libcurl4 libwebsockets17 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/instep /usr/local/bin/instep
USER 65534:65534
# A host writes its desync reports to the working folder.
WORKDIR /tmp
EXPOSE 28747/udp 28748/udp
ENTRYPOINT ["instep"]
CMD ["relay", "--json"]
