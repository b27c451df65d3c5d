"""Why this system refuses user namespaces, and what would let it give them."""

from pathlib import Path

# Each setting with the value that refuses them, and one that does not.
_SETTINGS = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0"),
    ("kernel.unprivileged_userns_clone", "0", "1"),
    ("user.max_user_namespaces", "0", "15000"),
)
_IN_A_CONTAINER = (
    "start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`"
)


def how_to_allow(settings: Path = Path("/proc/sys")) -> str:
    """A container has its host's settings, and a filter of its own that no file shows."""
    commands = [
        f"`sudo sysctl -w {name}={allowing}`"
        for name, refusing, allowing in _SETTINGS
        if (path := settings / name.replace(".", "/")).exists() and path.read_text().strip() == refusing
    ]
    if not commands:
        return f"In Docker or Podman, {_IN_A_CONTAINER}. A chroot never has them"
    return f"Allow them with {' and '.join(commands)}. In Docker or Podman, do that on the host, and {_IN_A_CONTAINER}"
