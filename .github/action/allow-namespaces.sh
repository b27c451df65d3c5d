#!/usr/bin/env bash
# Ubuntu 24.04 keeps user namespaces from ordinary programs. A hosted runner is thrown away after its job, so the
# setting is lifted there. Any other machine is its owner's: cuconform names the setting if a run needs it.
set -euo pipefail
setting=kernel.apparmor_restrict_unprivileged_userns
if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ] && [ "$(sysctl -n "$setting" 2>/dev/null)" = 1 ]; then
    sudo -n sysctl -w "$setting=0" || echo "::notice::$setting could not be lifted"
fi
