name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

env:
  CARGO_TERM_COLOR: always

jobs:
  checks:
    name: Lints, tests and checks
    # Later images have no conda.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
          fetch-depth: 0 # One check builds the first release.
      - name: Install the oldest supported Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt
          rustup default "$version"
      - name: Install micromamba, which installs the checks' tools
        run: |
          conda create --yes --quiet --prefix "$RUNNER_TEMP/conda" --override-channels --channel conda-forge micromamba
          sudo ln -s "$RUNNER_TEMP/conda/bin/micromamba" /usr/local/bin/micromamba
      - run: .ci/run

  platforms:
    name: Tests and the demo on ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        include:
          - runner: macos-latest
          # Other tests of the binary expect a shell, or paths with forward slashes.
          - runner: windows-latest
            filters: "apply:: links::claims run::config run::privacy sources::agents sources::sharing stage::"
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - run: cargo +stable run --locked -- demo
      - run: cargo +stable test --locked --lib
      - run: xargs cargo +stable test --locked --test cli -- <<<"$FILTERS"
        shell: bash
        env:
          FILTERS: ${{ matrix.filters }}
