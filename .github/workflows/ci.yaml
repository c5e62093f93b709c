name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal --component rustfmt,clippy && rustup default 1.95
      - name: Keep the current Pulumi and the real providers
        uses: actions/cache@v4
        with:
          path: ~/.cache/stackmend/ci-lab
          key: lab-${{ hashFiles('.ci/run', 'tests/lab/rig/install', 'tests/lab/rig/go/**') }}
      - name: Let the lab make a network that has only loopback
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Hide the runner's own Pulumi, so that the oldest supported one is installed
        run: sudo rm -f /usr/local/bin/pulumi*
      - run: .ci/run
        env:
          SAMPLES: none # The public states are not ours to publish.
