name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        stages: [lint api test, openstack race installs, newest portable fuzz]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # Go needs the history to version a commit
      - uses: actions/setup-go@v5
        with:
          go-version: 1.26.x # the pinned golangci-lint reads no newer standard library
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run ${{ matrix.stages }}
        shell: bash -el {0}
