name: Decision Sidecar
description: Checks a pull request against the project's decisions, and shows what it weakens.
inputs:
  strict:
    description: Fail if the change weakens a check, until a reviewer approves that by adding the label.
    default: "false"
  label:
    description: The label with which a reviewer approves a weakening.
    default: weakening-approved
  comment:
    description: Keep one comment on the pull request up to date, which also keeps an approval through later pushes. It needs the permission to write to pull requests.
    default: "false"
  base:
    description: The revision to compare with. By default, the branch that the pull request is for.
    default: ""
  token:
    description: For the comment.
    default: ${{ github.token }}
  python:
    description: Python 3.11 or later, to install with.
    default: python3
runs:
  using: composite
  steps:
    # -I keeps Python from importing the pull request's own files.
    - name: Install Decision Sidecar
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/decision-sidecar"
        "$RUNNER_TEMP/decision-sidecar/bin/python" -I -m pip install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - name: Review the change
      shell: bash
      env:
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/decision-sidecar/bin/python" -I "$GITHUB_ACTION_PATH/scripts/github_action.py"
