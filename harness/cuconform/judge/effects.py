"""What a call does to the driver's state, as far as its name and signature say."""

import re
from functools import cache

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of

_EFFECTS = {"allocate", "free", "launch", "copy", "fill", "load"}
_VERBS = re.compile(
    r"Create|Destroy|Add(?!ress)|Remove|Push|Pop|Retain|Release|Record|Alloc(?!ation)|Free|Register|Unregister"
    r"|Launch|Instantiate|Map(?!ped|Flags)|Unmap|(Begin|End)Capture|Reserve|Import|Open|Close"
)
_OPPOSITES = (("Retain", "Release"), ("Push", "Pop"), ("Create", "Destroy"), ("Alloc", "Free"))


@cache
def changes_state(family: str) -> bool:
    """Whether making the call twice, or not at all, leaves the device or the driver otherwise."""
    is_query = re.search(r"(Get|Set)[A-Z]|Encode|Replace", family) and "AddMemset" not in family
    return catalogue().entry(family).capability in _EFFECTS or bool(_VERBS.search(family) and not is_query)


@cache
def only_acts(name: str) -> bool:
    """Whether a call gives nothing back, so that its whole point is what it does."""
    entry = catalogue().entry(name)
    gives = any(argument.param.role in ("out", "inout") for argument in layout_of(name).arguments)
    return entry.params is not None and not gives and not re.search(r"Query|Get|Peek", entry.family)


@cache
def undoes(family: str, other: str) -> bool:
    """Whether a call of one family takes back a call of the other."""
    return any(
        one.replace(verb, opposite) == two
        for one, two in ((family, other), (other, family))
        for verb, opposite in _OPPOSITES
        if verb in one
    )
