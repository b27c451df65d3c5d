"""The machine that the stand-in plays: its cards, and the file in which its processes meet."""

import fcntl
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from cuconform.api.device import recorded_device
from cuconform.errors import CannotJudge
from cuconform.layouts.node import CARD, HEAD, MAGIC, MAX_CARDS, NODE

OTHER_PIDS = 1 << 22  # past any process id, so that none is mistaken for a neighbour's
MOST_MEMORY = 1 << 40
_FILE = "node"


@dataclass(frozen=True)
class Node:
    """`sizes` are the cards' memory in NVML's order, and `cuda_order` has their numbers as CUDA lists them.
    With `other_pids`, NVML shows process ids as a container's host would."""

    sizes: tuple[int, ...]
    cuda_order: tuple[int, ...]
    other_pids: bool = False

    def __post_init__(self) -> None:
        least, count = recorded_device().context_memory, len(self.sizes)
        if not 1 <= count <= MAX_CARDS:
            raise CannotJudge(f"a node has 1 to {MAX_CARDS} devices, not {count}")
        for size in self.sizes:
            if not least < size <= MOST_MEMORY:
                raise CannotJudge(f"a device has over {least >> 20} MiB, which a context takes, and at most 1 TiB; not {size} bytes")
        if sorted(self.cuda_order) != list(range(count)):
            raise CannotJudge(f"CUDA's order must name each device from 0 to {count - 1} once")

    def _head(self) -> bytes:
        cards = (CARD.pack(total_memory=size, uuid=uuid_of(n).bytes, bus=n + 1) for n, size in enumerate(self.sizes))
        return HEAD.pack(
            magic=MAGIC, card_count=len(self.sizes), pid_offset=OTHER_PIDS * self.other_pids,
            cuda_order=bytes(self.cuda_order), cards=b"".join(cards),
        )  # fmt: skip


def usual_node(count: int = 1) -> Node:
    return Node((recorded_device().total_memory,) * count, tuple(range(count)))


def uuid_of(card: int) -> UUID:
    return UUID(bytes=bytes([0xCC + card]) * 16)


def _described(head: bytes) -> Node:
    count, offset, order, cards = HEAD.reader("card_count pid_offset cuda_order cards").unpack(head)
    sizes = tuple(size for (size,) in CARD.reader("total_memory").iter_unpack(cards))
    return Node(sizes[:count], tuple(order[:count]), bool(offset))


def open_node(folder: Path, wanted: Node | None) -> Path:
    """The node in this folder, which is made if there is none. One that is there must be as wanted, if that is said."""
    path = folder.absolute() / _FILE
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX, 1)
            size = file.seek(0, 2)
            file.seek(0)
            if not size:
                file.write((wanted or usual_node())._head())
                file.truncate(NODE.size)
            elif size != NODE.size or not (head := file.read(HEAD.size)).startswith(MAGIC):
                raise CannotJudge(f"{path}: not a node of this release")
            elif wanted and _described(head) != wanted:
                raise CannotJudge(f"{path}: this node has other devices; to join it, give --node alone")
    except OSError as error:
        raise CannotJudge(f"{path}: cannot open a node: {error.strerror}") from error
    return path
