name: stackmend gate
description: Fail a pull request whose `pulumi up` could lose data, and say why in one comment
branding:
  icon: shield
  color: purple

inputs:
  stack-name:
    description: The stack to preview. With `preview`, leave it out if the job cannot read the state
    required: false
  work-dir:
    description: The project's folder
    default: ./
  cloud-url:
    description: The backend, if the job is not logged in to it
    required: false
  preview:
    description: A file from `pulumi preview --json`, from work-dir. Without one, the action runs the preview
    required: false
  allow:
    description: The losses that a reviewer has accepted, one on each line, as a URN, a URN glob or a unique name
    required: false
  refresh:
    description: As for pulumi/actions. Give this and the next six the values that the deployment has
    required: false
  config-map:
    description: Configuration values, as YAML, for the preview alone
    required: false
  target:
    description: The URNs that the deployment is limited to
    required: false
  target-dependents:
    description: Whether it takes their dependents too
    required: false
  exclude:
    description: The URNs that it leaves out
    required: false
  exclude-dependents:
    description: Whether it leaves their dependents out too
    required: false
  replace:
    description: The URNs that it replaces
    required: false
  comment-on-pr:
    description: Put the report on the pull request
    default: "true"
  comment-on-pr-number:
    description: The pull request, if the run is not for one
    required: false
  edit-pr-comment:
    description: Update the earlier comment, and add no new one
    default: "true"
  comment-on-summary:
    description: Put the report into the job's summary
    default: "false"
  github-token:
    description: For the comment, which needs `pull-requests` to be `write`; and for the base branch's stackmend.yaml
    default: ${{ github.token }}

outputs:
  passed:
    description: '"true" or "false"'
    value: ${{ steps.gate.outputs.passed }}
  output:
    description: The report, in Markdown
    value: ${{ steps.gate.outputs.output }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/pull-request-gate"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        JOB_MATRIX: ${{ toJSON(matrix) }}
        INPUT_STACK_NAME: ${{ inputs.stack-name }}
        INPUT_WORK_DIR: ${{ inputs.work-dir }}
        INPUT_CLOUD_URL: ${{ inputs.cloud-url }}
        INPUT_PREVIEW: ${{ inputs.preview }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_REFRESH: ${{ inputs.refresh }}
        INPUT_CONFIG_MAP: ${{ inputs.config-map }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_TARGET_DEPENDENTS: ${{ inputs.target-dependents }}
        INPUT_EXCLUDE: ${{ inputs.exclude }}
        INPUT_EXCLUDE_DEPENDENTS: ${{ inputs.exclude-dependents }}
        INPUT_REPLACE: ${{ inputs.replace }}
        INPUT_COMMENT_ON_PR: ${{ inputs.comment-on-pr }}
        INPUT_COMMENT_ON_PR_NUMBER: ${{ inputs.comment-on-pr-number }}
        INPUT_EDIT_PR_COMMENT: ${{ inputs.edit-pr-comment }}
        INPUT_COMMENT_ON_SUMMARY: ${{ inputs.comment-on-summary }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
