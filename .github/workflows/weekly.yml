name: Weekly

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  weekly:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version: stable
      - uses: mamba-org/setup-micromamba@v3
      - name: govulncheck, the newest dependencies, and longer fuzzing
        run: bash .ci/run weekly
        shell: bash -el {0}
