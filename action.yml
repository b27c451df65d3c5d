name: cuconform
description: Test a CUDA hook on every toolkit and driver, publish the report, and hold it to a baseline.
branding: {icon: check-square, color: green}

inputs:
  hook:
    description: The hook's library or manifest. An empty value is refused. Left out, it is the reference hook.
    default: ":reference"
  baseline:
    description: The baseline's file. Without it, any error fails the job.
    default: ""
  arguments:
    description: More arguments for `cuconform run`. Quotes group words; nothing is expanded.
    default: ""
  fuzz-seconds:
    description: How long `cuconform fuzz` searches after the run. A finding that the baseline lacks fails the job.
    default: "0"
  artifact:
    description: The name of the uploaded report, which must differ between jobs. Empty uploads nothing.
    default: cuconform
  python-version:
    description: The Python that runs cuconform. The job's own is left as it is.
    default: "3.12"

outputs:
  folder:
    description: The run's folder, with results.json, report.html, junit.xml, report.md and report.sarif.
    value: ${{ steps.run.outputs.folder }}
  sarif:
    description: The path of report.sarif, also when the gate fails. Empty if the run could not start.
    value: ${{ steps.report.outputs.sarif }}
  status:
    description: The exit status of `cuconform run`.
    value: ${{ steps.run.outputs.status }}

runs:
  using: composite
  steps:
    - id: hook
      name: Check the hook
      shell: bash
      env:
        HOOK: ${{ inputs.hook }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        if [[ " $ARGUMENTS" =~ [[:space:]]--hook[[:space:]=] ]]; then exit 0; fi
        if [ -z "$HOOK" ]; then
          echo "::error::The input 'hook' is empty. Give the hook's library or manifest, or ':reference' for cuconform's own."
          exit 2
        elif [ "$HOOK" = :reference ]; then
          echo "::warning::No 'hook' is given, so this job tests cuconform's reference hook and none of your code."
        fi

    - id: python
      continue-on-error: true # it has none for some systems, and the next step then takes the system's own
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      name: Install cuconform
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"

    - id: cache
      if: runner.environment == 'github-hosted' # any other runner keeps this folder by itself
      uses: actions/cache/restore@v5
      with:
        path: ~/.cache/cuconform
        key: cuconform-${{ runner.arch }}-${{ steps.install.outputs.key }}

    - id: namespaces
      name: Allow user namespaces on a hosted runner
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/allow-namespaces.sh"

    - id: run
      name: Run the matrix
      shell: bash
      env:
        CUCONFORM: ${{ steps.install.outputs.command }}
        HOOK: ${{ inputs.hook }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        # A new folder each time, so that an earlier run's results are never taken for this one's.
        folder=$(mktemp -d "$RUNNER_TEMP/cuconform-run.XXXXXX")
        split=$(xargs -r printf '%s\n' <<< "$ARGUMENTS")
        mapfile -t words < <(printf '%s' "$split")
        if [ "$HOOK" = :reference ]; then HOOK=; fi
        status=0
        "$CUCONFORM" run ${HOOK:+--hook "$HOOK"} "${words[@]}" --out "$folder" || status=$?
        printf 'folder=%s\nstatus=%s\n' "$folder" "$status" >> "$GITHUB_OUTPUT"
        [ -e "$folder/run.json" ] || exit 2

    - if: runner.environment == 'github-hosted' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5 # now, since a gate that fails would end the job first
      with:
        path: ~/.cache/cuconform
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - id: report
      name: Write the reports
      shell: bash
      env:
        CUCONFORM: ${{ steps.install.outputs.command }}
        FOLDER: ${{ steps.run.outputs.folder }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        # A baseline that is missing or corrupt fails the last step, and must not cost the report.
        "$CUCONFORM" report "$FOLDER" --html --junit --markdown --sarif ${BASELINE:+--baseline "$BASELINE"} ||
          "$CUCONFORM" report "$FOLDER" --html --junit --markdown --sarif
        echo "sarif=$FOLDER/report.sarif" >> "$GITHUB_OUTPUT"
        cat "$FOLDER/report.md" >> "$GITHUB_STEP_SUMMARY"
        # The baseline that would accept this run goes with the report, for review.
        if [ -f "$BASELINE" ]; then cp -- "$BASELINE" "$FOLDER/baseline.yaml"; fi
        "$CUCONFORM" gate "$FOLDER" --baseline "$FOLDER/baseline.yaml" --update > /dev/null ||
          rm -f "$FOLDER/baseline.yaml"

    - id: fuzz
      name: Search further
      shell: bash
      env:
        CUCONFORM: ${{ steps.install.outputs.command }}
        FOLDER: ${{ steps.run.outputs.folder }}
        HOOK: ${{ inputs.hook }}
        BASELINE: ${{ inputs.baseline }}
        FUZZ_SECONDS: ${{ inputs.fuzz-seconds }}
      run: |
        status=0
        if [ "$HOOK" = :reference ]; then HOOK=; fi
        if [ "$FUZZ_SECONDS" != 0 ]; then # each run of the workflow has seeds of its own
          "$CUCONFORM" fuzz ${HOOK:+--hook "$HOOK"} ${BASELINE:+--baseline "$BASELINE"} --seconds "$FUZZ_SECONDS" \
            --seed "${GITHUB_RUN_NUMBER:-1}00000" --out "$FOLDER/fuzz" || status=$?
        fi
        echo "status=$status" >> "$GITHUB_OUTPUT"

    - if: inputs.artifact != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.folder }}

    - id: gate
      name: Gate
      shell: bash
      env:
        CUCONFORM: ${{ steps.install.outputs.command }}
        FOLDER: ${{ steps.run.outputs.folder }}
        STATUS: ${{ steps.run.outputs.status }}
        FUZZ_STATUS: ${{ steps.fuzz.outputs.status }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        if [ -n "$BASELINE" ]; then "$CUCONFORM" gate "$FOLDER" --baseline "$BASELINE"; STATUS=0; fi
        exit $((STATUS ? STATUS : FUZZ_STATUS))
