"""A library whose path the loader cannot take is loaded through a link, which lasts only as long as the trace."""

import os
import re

from cuconform.scratch import PREFIX

ALIAS = "alias"  # with a number, the name of such a link or of its folder
_THROUGH_ALIAS = re.compile(rf"/{PREFIX}[^/]+/{ALIAS}\d+/")


def lasting_path(loaded: str) -> str:
    """The path under which a loaded file can still be read when the trace has gone."""
    return os.path.realpath(loaded) if _THROUGH_ALIAS.search(loaded) else loaded
