name: Nightly

on:
  schedule:
    - cron: "43 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        stages: [tofu race, openstack aws upgrades vault installs, newest portable fuzz]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Go needs the history to give a commit its version
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          cache: false # these builds would crowd out the cache of each push
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow user namespaces, which cut other people's providers off from the network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run ${{ matrix.stages }}
        shell: bash -el {0}
