"""The machine that the stand-in plays: its cards, and the file in which its processes meet."""

import fcntl
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from uuid import NAMESPACE_OID, UUID, uuid5

from cuconform.api.device import Identity, recorded_device
from cuconform.errors import CannotJudge
from cuconform.layouts.node import CARD, HEAD, MAGIC, MAX_CARDS, NODE, Stranger
from cuconform.situation import Setting

OTHER_PIDS = 1 << 22  # past any process id, so that none is mistaken for a neighbour's
MOST_MEMORY = 1 << 40
_FILE = "node"


@dataclass(frozen=True)
class Node:
    """`sizes` are the cards' memory in NVML's order, and `cuda_order` has their numbers as CUDA lists them.
    With `other_pids`, NVML shows process ids as a container's host would. `visible` is CUDA_VISIBLE_DEVICES,
    which may be written as `visible_text`. A `stranger` is a compute or graphics process that holds memory on each card."""

    sizes: tuple[int, ...]
    cuda_order: tuple[int, ...]
    other_pids: bool = False
    visible: tuple[int, ...] = ()
    visible_text: str = ""
    unified_memory: bool = False
    stranger: str = ""

    def __post_init__(self) -> None:
        least, count = recorded_device().context_memory, len(self.sizes)
        _check_count(count)
        for size in self.sizes:
            if not least < size <= MOST_MEMORY:
                raise CannotJudge(
                    f"a device has over {least >> 20} MiB, for a context, and at most 1 TiB; not {size} bytes"
                )
        if sorted(self.cuda_order) != list(range(count)):
            raise CannotJudge(f"CUDA's order must name each device from 0 to {count - 1} once")

    @property
    def numbers(self) -> list[int]:
        """NVML's, for each card that CUDA lists."""
        return [self.cuda_order[device] for device in self.visible] or list(self.cuda_order)

    @property
    def identities(self) -> tuple[Identity, ...]:
        """In CUDA's order."""
        return tuple(Identity(f"GPU-{_uuid(card)}", f"0000:{_bus(card):02X}:00.0") for card in self.numbers)

    @property
    def environment(self) -> dict[str, str]:
        return (
            {"CUDA_VISIBLE_DEVICES": self.visible_text or ",".join(map(str, self.visible))}
            if self.visible
            else {}
        )

    def _head(self) -> bytes:
        cards = (
            CARD.pack(total_memory=size, uuid=_uuid(n).bytes, bus=_bus(n))
            for n, size in enumerate(self.sizes)
        )
        return HEAD.pack(
            magic=MAGIC, card_count=len(self.sizes), pid_offset=OTHER_PIDS * self.other_pids,
            unified_memory=self.unified_memory, stranger=Stranger[self.stranger.upper() or "NONE"],
            cuda_order=bytes(self.cuda_order), cards=b"".join(cards),
        )  # fmt: skip


def _check_count(count: int) -> None:
    if not 1 <= count <= MAX_CARDS:
        raise CannotJudge(f"a node has 1 to {MAX_CARDS} devices, not {count}")


def usual_node(count: int = 1) -> Node:
    _check_count(count)
    return Node((recorded_device().total_memory,) * count, tuple(range(count)))


def node_for(
    setting: Setting, order: tuple[int, ...] = (0,), visible: tuple[int, ...] = (), limit: int = 0
) -> Node:
    """In a situation, from a case's own `order` and `visible`. No two cards have one size, so that an answer about the
    wrong one shows."""
    count, text = max(len(visible or order), setting.cards), ""
    if setting.visible or setting.other_order:
        order = tuple(range(count + 1))[:: -1 if setting.other_order else 1]
        lists = {"last": order[1:], "backwards": order[::-1], "uuids": order[1:]}
        visible = next((cards for name, cards in lists.items() if name in setting.visible), ())
        words = {name: ",".join(map(str, cards)) for name, cards in lists.items()}
        text = setting.visible.format_map(words | {"uuids": ",".join(f"GPU-{_uuid(n)}" for n in order[1:])})
    elif count > len(visible or order):
        order, visible = tuple(range(count)), ()
    small = max(limit // 16 * setting.card_size >> 21 << 21, 1280 << 20)
    sizes = (
        small + (card << 21) if setting.card_size else recorded_device().total_memory - (card << 30)
        for card in range(len(order))
    )
    return Node(
        tuple(sizes), order, setting.other_pids, visible, text, setting.unified_memory, setting.stranger
    )


def _bus(card: int) -> int:
    return 1 + 0x1D * card


@cache
def _uuid(card: int) -> UUID:
    return uuid5(NAMESPACE_OID, f"cuconform card {card}")


def _described(head: bytes) -> Node:
    count, offset, unified, stranger, order, cards = HEAD.reader(
        "card_count pid_offset unified_memory stranger cuda_order cards"
    ).unpack(head)
    sizes = tuple(size for (size,) in CARD.reader("total_memory").iter_unpack(cards))
    return Node(
        sizes[:count],
        tuple(order[:count]),
        bool(offset),
        (),
        "",
        bool(unified),
        Stranger(stranger).name.lower() * bool(stranger),
    )


def open_node(folder: Path, wanted: Node | None) -> tuple[Path, Node]:
    """The node in this folder, which is made if there is none. One that is there must be as wanted, if that is said."""
    path, node = folder.absolute() / _FILE, wanted or usual_node()
    if folder.is_file():
        raise CannotJudge(f"{folder}: a node is kept in a folder, and this is a file")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX, 1)
            if not (size := file.seek(0, os.SEEK_END)):
                file.write(node._head())
                file.truncate(NODE.size)
            elif size != NODE.size or not (head := os.pread(file.fileno(), HEAD.size, 0)).startswith(MAGIC):
                raise CannotJudge(f"{path}: not a node of this release")
            elif (node := _described(head)) != (wanted or node):
                raise CannotJudge(f"{path}: this node has other devices; to join it, give --node alone")
    except OSError as error:
        raise CannotJudge(f"{path}: cannot open a node: {error.strerror}") from error
    return path, node
