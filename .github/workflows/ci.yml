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
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # apidiff needs the released commits
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x # the pinned golangci-lint reads no newer standard library
          cache-dependency-path: "**/go.sum"
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow user namespaces, which cut other people's providers off from the network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        shell: bash -el {0}
