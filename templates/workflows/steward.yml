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
      # If steward.toml has a [[build]], set up its tools first.
      - uses: OWNER/steward@REF # zizmor: ignore[unpinned-uses]
