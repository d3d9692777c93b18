name: Steward

on:
  pull_request:
    # A new title or label changes the verdict, and so does a review.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: steward-${{ github.event.pull_request.number || github.run_id }}

jobs:
  steward:
    name: steward
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
      pull-requests: write # For the comment.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: rustup update stable && rustup default stable
      # The CI workflow runs the build.
      - uses: ./ # zizmor: ignore[self-repository] actionlint does not know the newer form.
        with:
          args: --skip build
