# There is no hook for a push, because these managers give a job only one of the pushed refs. `steward install` guards pushes.

- id: steward
  name: steward (staged changes)
  description: Refuses a commit whose staged changes have an error. It ignores --all-files and --files.
  entry: steward hook pre-commit
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  # Without this, the warnings of a commit that passes are hidden.
  verbose: true
  minimum_pre_commit_version: "3.2.0"

- id: steward-commit-msg
  name: steward (commit message)
  description: Refuses a commit whose message has an error.
  entry: steward hook commit-msg
  language: python
  stages: [commit-msg]
  always_run: true
  verbose: true
  minimum_pre_commit_version: "3.2.0"
