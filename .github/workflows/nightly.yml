name: nightly

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  matrix:
    name: Every profile, with no GPU
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: bash .github/action/allow-namespaces.sh
      - run: python -m pip install tox
      - run: tox -e nightly
      - name: Job summary
        if: ${{ !cancelled() && hashFiles('cuconform-runs/nightly/report.md') != '' }}
        run: cat cuconform-runs/nightly/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: cuconform
          path: cuconform-runs/nightly

  lowest:
    name: The lowest versions that we admit
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .github/action/allow-namespaces.sh
      - run: python -m pip install uv && python -m venv .venv
      - run: uv pip install --python .venv --resolution lowest-direct -e '.[test]'
      - run: .venv/bin/cuconform run
      - run: .venv/bin/pytest -n auto

  systems:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: The oldest glibc, 2.28
            runner: ubuntu-24.04
            image: almalinux:8
            install: dnf install -y gcc gcc-c++ make git python3.11 python3.11-pip
            python: python3.11
            cc: gcc
          - name: The newest glibc, with clang
            runner: ubuntu-24.04
            image: debian:sid
            install: apt-get update && apt-get install -y build-essential clang libclang-rt-dev git python3-venv
            python: python3
            cc: clang
          - name: aarch64
            runner: ubuntu-24.04-arm
            image: debian:stable
            install: apt-get update && apt-get install -y build-essential git python3-venv
            python: python3
            cc: gcc
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    container:
      image: ${{ matrix.image }}
      options: --init --security-opt seccomp=unconfined --security-opt apparmor=unconfined --cap-add SYS_ADMIN --cap-add NET_ADMIN
    env:
      CC: ${{ matrix.cc }}
      CUCONFORM_CFLAGS: -Werror
    steps:
      - run: ${{ matrix.install }}
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: ${{ matrix.python }} -m venv .venv && .venv/bin/pip install -e '.[test]'
      - run: .venv/bin/cuconform run
      - run: .venv/bin/pytest -n auto -m ''

  gpu:
    name: Live on a GPU
    # The variable holds the runner's label. Without one, the job would wait in the queue for a day.
    if: vars.GPU_RUNNER != ''
    runs-on: [self-hosted, "${{ vars.GPU_RUNNER }}"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: ./
        with:
          hook: ":reference"
          arguments: --driver gpu
          baseline: ${{ hashFiles('reports/baseline-gpu.yaml') != '' && 'reports/baseline-gpu.yaml' || '' }}
          artifact: cuconform-gpu
