#!/usr/bin/env bash
# Installs cuconform into a folder of its own, with the first Python that runs here and is new enough.
set -euo pipefail

# With `update-environment: false`, setup-python does not put its Python's lib folder on LD_LIBRARY_PATH. That Python
# finds libpython by itself only where the tool cache lies as on a hosted runner: not in a container, or on your own.
# It is also built for the host's C library, so a container may have to use its own.
own_folder=${PYTHON:+$(dirname "$(dirname "$PYTHON")")/lib}
chosen=
for python in ${PYTHON:+"$PYTHON"} python3 python3.{14,13,12,11}; do
    folder=
    if [ "$python" = "$PYTHON" ]; then folder=$own_folder; fi
    search=$folder${folder:+${LD_LIBRARY_PATH:+:}}${LD_LIBRARY_PATH:-}
    if LD_LIBRARY_PATH=$search "$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        chosen=$python
        break
    fi
done
if [ -z "$chosen" ]; then
    echo "::error::setup-python gave no Python that runs here, and there is no python3 of 3.11 or later with venv. Install one first."
    exit 2
fi

venv=$(mktemp -d "$RUNNER_TEMP/cuconform-venv.XXXXXX")
LD_LIBRARY_PATH=$search "$chosen" -m venv "$venv"
LD_LIBRARY_PATH=$search "$venv/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q -P -m cuconform "$@"\n' "$search" "$venv/bin/python" > "$venv/command"
chmod +x "$venv/command"
echo "command=$venv/command" >> "$GITHUB_OUTPUT"

# The cache's entries depend on cuconform's sources and on the system, and never on a hook.
cd "$GITHUB_ACTION_PATH"
sources=$(find harness/cuconform kernels shim suites -type f -not -name '*.pyc' -print0 | sort -z | xargs -0 sha256sum)
echo "key=$(sha256sum <<< "$sources $(cc --version) $(getconf GNU_LIBC_VERSION)" | cut -c1-32)" >> "$GITHUB_OUTPUT"
