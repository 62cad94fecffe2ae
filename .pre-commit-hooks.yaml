- id: decide-lint
  name: decide lint
  description: Fail a commit that introduces code which breaks a recorded decision.
  entry: decide lint --staged
  language: python
  pass_filenames: false # a deleted frozen file has no name to pass
  always_run: true
  stages: [pre-commit]

- id: decide-lint-all
  name: decide lint (every file)
  description: Fail while any file breaks a recorded decision. For `pre-commit run --all-files`, where nothing is staged.
  entry: decide lint
  language: python
  pass_filenames: false
  always_run: true

- id: decide-sync
  name: decide sync --check
  description: Fail a commit while decisions are missing from .decisions/.
  entry: decide sync --check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
