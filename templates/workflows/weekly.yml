# A full report on each of many repositories, one job each. Every job's summary is its repository's report.
name: Steward weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: steward-weekly

jobs:
  report:
    name: ${{ matrix.repository }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        # Up to 256.
        repository:
          - OWNER/FIRST
          - OWNER/SECOND
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          repository: ${{ matrix.repository }}
          # Private repositories need a token that can read their contents.
          token: ${{ secrets.STEWARD_READ_TOKEN || github.token }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/steward@REF # zizmor: ignore[unpinned-uses]
        with:
          args: --skip build
