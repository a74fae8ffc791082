# dryfit-controller, with the playground. From the repository's root: docker build -f Containerfile .

FROM --platform=$BUILDPLATFORM docker.io/library/node:20-bookworm-slim AS node

# The site is the same for every architecture.
FROM --platform=$BUILDPLATFORM docker.io/library/rust:1.95-bookworm AS playground
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY . .
RUN cargo xtask dist

# The AWS SDK needs about 9 GB of memory to compile.
FROM docker.io/library/rust:1.95-bookworm AS controller
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package dryfit-controller && strip target/release/dryfit-controller

# It has the C library and the root certificates, and no shell.
FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=controller /source/target/release/dryfit-controller /usr/bin/
COPY --from=playground /source/dist /usr/share/dryfit/playground
COPY LICENSE NOTICE /usr/share/doc/dryfit/
USER 65532:65532
EXPOSE 8080 8081
ENTRYPOINT ["/usr/bin/dryfit-controller"]
CMD ["run"]
