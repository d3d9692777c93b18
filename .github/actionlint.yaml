# dist generates release.yml, so these findings cannot be fixed there.
paths:
  .github/workflows/release.yml:
    ignore:
      - "shellcheck reported issue in this script: SC(2086|2129)"
      # actionlint does not know this newer way to name the workflow's own repository.
      - 'reusable workflow call "\$/'
