name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  names:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      version: ${{ steps.names.outputs.version }}
      registry: ${{ steps.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version of each part
        id: names
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -xF "version = \"$version\"" Cargo.toml
          grep -xF "version: $version" native/controller/chart/Chart.yaml
          grep -xF "appVersion: $version" native/controller/chart/Chart.yaml
          test "$(jq -r .version wasm-pkg/package.json)" = "$version"
          printf '%s\n' "version=$version" "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_OUTPUT"

  check:
    needs: names
    uses: ./.github/workflows/ci.yml

  binaries:
    needs: names
    strategy:
      matrix:
        # An older Ubuntu, so that the binaries ask for an older C library.
        include:
          - {os: ubuntu-22.04, name: linux-amd64, controller: true}
          - {os: ubuntu-22.04-arm, name: linux-arm64, controller: true}
          - {os: macos-latest, name: macos-arm64}
          - {os: windows-latest, name: windows-amd64, suffix: .exe}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      NAME: ${{ needs.names.outputs.version }}-${{ matrix.name }}
      SUFFIX: ${{ matrix.suffix }}
      CARGO_PROFILE_RELEASE_STRIP: symbols
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: |
          cargo build --locked --release --package dryfit
          tar -czf "dryfit-$NAME.tar.gz" LICENSE NOTICE -C target/release "dryfit$SUFFIX" "kubectl-dryfit$SUFFIX"
      - if: matrix.controller
        run: |
          cargo build --locked --release --package dryfit-controller
          tar -czf "dryfit-controller-$NAME.tar.gz" LICENSE NOTICE -C target/release dryfit-controller
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"

  package:
    needs: names
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo xtask dist && npm pack ./wasm-pkg
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dryfit-*.tgz

  # Nothing is published before this point.
  images:
    needs: [names, check, binaries, package]
    strategy:
      matrix:
        include:
          - {os: ubuntu-24.04, arch: amd64}
          - {os: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ needs.names.outputs.registry }}/dryfit-controller:${{ needs.names.outputs.version }}-${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the image, and see that it runs
        run: |
          source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          docker build --file Containerfile --label "org.opencontainers.image.source=$source" --tag "$IMAGE" .
          docker run --rm --read-only "$IMAGE" crds | diff - native/controller/chart/files/crds.yaml
      - env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$IMAGE"

  publish:
    needs: [names, images]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
      packages: write
    env:
      VERSION: ${{ needs.names.outputs.version }}
      REGISTRY: ${{ needs.names.outputs.registry }}
      PUBLISHES_TO_NPM: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: azure/setup-helm@v4
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - name: Publish the image, the chart and the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          image=$REGISTRY/dryfit-controller
          docker buildx imagetools create --tag "$image:$VERSION" "$image:$VERSION"-{amd64,arm64}
          sed -i "s|^  repository: .*|  repository: $image|" native/controller/chart/values.yaml
          helm package native/controller/chart --destination release
          helm push "release/dryfit-controller-$VERSION.tgz" "oci://$REGISTRY/charts"
          (cd release && sha256sum dryfit-* >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Publish the npm package, if there is a token for it
        if: env.PUBLISHES_TO_NPM == 'true'
        env:
          TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$TOKEN"
          npm publish "./release/dryfit-$VERSION.tgz"
