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
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install tox
      - run: tox -e nightly
      - name: Job summary
        if: ${{ !cancelled() && hashFiles('cuconform-runs/nightly/report.md') != '' }}
        run: cat cuconform-runs/nightly/report.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: cuconform
          path: cuconform-runs/nightly

  gpu:
    name: Live on a GPU
    # The variable holds the runner's label. Without one, the job would wait in the queue for a day.
    if: vars.GPU_RUNNER != ''
    runs-on: [self-hosted, "${{ vars.GPU_RUNNER }}"]
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./
        with:
          arguments: --driver gpu
          baseline: ${{ hashFiles('reports/baseline-gpu.yaml') != '' && 'reports/baseline-gpu.yaml' || '' }}
          artifact: cuconform-gpu
