"""What is known of one kernel."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Param:
    """One parameter's place in the kernel's parameter buffer, in bytes."""

    offset: int
    size: int


@dataclass(frozen=True, slots=True)
class Kernel:
    """One kernel on one architecture. `name` is the mangled name that the driver knows it by."""

    name: str
    arch: str
    params: tuple[Param, ...]

    @property
    def size(self) -> int:
        """The bytes that the parameters take, padding included."""
        return max((param.offset + param.size for param in self.params), default=0)
