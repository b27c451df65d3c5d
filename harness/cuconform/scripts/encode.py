"""Lowering a script to what the player reads. Only here do its arguments meet registers."""

import os
import struct
from collections.abc import Mapping, Sequence

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.layouts.script import CALL, GUARD, LOOKUP, OPEN, PLACE, Operation, Variable
from cuconform.layouts.table import FIRST_STACK_WORD, NO_ENTRY
from cuconform.layouts.trace import ARM_ROOM, BlobState, Part
from cuconform.scripts import script
from cuconform.scripts.script import Address, Memory, Ref, Script
from cuconform.trace.format import Blob, pack_blob

_GUARD = GUARD.to_bytes(8, "little")
_SLOW = 20  # times the usual limit


def _words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def _text(text: str) -> bytes:
    data = text.encode()
    return data + bytes(8 - len(data) % 8)


def _argument_words(call: script.Call) -> dict[str, int]:
    """A function that no header describes has one argument for each word."""
    arguments = layout_of(call.entry).arguments
    return {a.name: a.word for a in arguments} or {name: word for word, name in enumerate(call.arguments)}


def _arena(call: script.Call) -> tuple[bytearray, dict[Memory, int]]:
    """The frame, then the memory behind the arguments with a guard on each side; and where each lies."""
    arena = bytearray(8 * max(layout_of(call.entry).words, FIRST_STACK_WORD))
    starts = {call.arguments[name]: 8 * word for name, word in _argument_words(call).items()}
    for memory in call.memories():
        if memory not in starts:
            arena += bytes(-(len(arena) + len(_GUARD)) % 64) + _GUARD
            starts[memory] = len(arena)
            arena += memory.data + _GUARD
        arena[starts[memory] : starts[memory] + len(memory.data)] = memory.data
    return arena + bytes(-len(arena) % 8), starts


def _guards(call: script.Call, starts: Mapping[Memory, int]) -> list[bytes]:
    guards: list[bytes] = []
    for name, word in _argument_words(call).items():
        link = call.arguments[name].links.get(0)
        if isinstance(link, Address) and link.memory.guarded:
            sides = (starts[link.memory] - len(_GUARD), starts[link.memory] + len(link.memory.data))
            guards += (PLACE.pack(offset=offset, amount=word) for offset in sides)
    return guards


def _armed_outputs(call: script.Call) -> bytes:
    packed, words = b"", _argument_words(call)
    for name, data in call.answer.outputs.items():
        blob = pack_blob(Blob(words[name], Part.POINTEE, BlobState.BYTES, data))
        packed += blob if len(packed) + len(blob) <= ARM_ROOM else b""
    return packed


def _call(call: script.Call, numbers: Mapping[str, int]) -> bytes:
    arena, starts = _arena(call)
    patches, results = [], []
    for memory, start in starts.items():
        for offset, link in memory.links.items():
            ref = link if isinstance(link, Ref) else Ref(Variable.ARENA, starts[link.memory] + link.offset)
            patches.append(PLACE.pack(offset=start + offset, variable=ref.variable, amount=ref.offset))
        for offset, variable in memory.keeps.items():
            size = min(len(memory.data) - offset, 8)
            results.append(PLACE.pack(offset=start + offset, variable=variable, amount=size))
    guards, outputs = _guards(call, starts), _armed_outputs(call)
    shown = [
        PLACE.pack(offset=starts[memory], amount=0 if is_text else len(memory.data))
        for memory, is_text in call.shown
    ]
    head = CALL.pack(
        function=call.function, need=call.need, arena_size=len(arena),
        patches=len(patches), results=len(results), guards=len(guards), patience=_SLOW * call.is_slow,
        shown=len(shown), label=call.label,
        arm_mode=call.answer.mode, entry=numbers.get(call.entry, NO_ENTRY), arm_result=call.answer.result,
        arm_size=len(outputs),
        awaited=bool(call.answer.mode or call.need) and not catalogue().entry(call.entry).effect.only_reads,
    )  # fmt: skip
    return b"".join((head, *patches, *results, *guards, *shown, outputs, arena))


def _poke(place: Ref, memory: Memory) -> bytes:
    refs = ((offset, ref) for offset, ref in memory.links.items() if isinstance(ref, Ref))
    patches = [PLACE.pack(offset=offset, variable=ref.variable, amount=ref.offset) for offset, ref in refs]
    head = PLACE.pack(offset=place.offset, variable=place.variable, amount=len(memory.data))
    return b"".join((head, _words(len(patches)), *patches, memory.data, bytes(-len(memory.data) % 8)))


def _operation(operation: script.Operation, numbers: Mapping[str, int]) -> bytes:
    match operation:
        case script.Lookup(variable, route, name, source, version, flags, with_status):
            body = LOOKUP.pack(
                variable=variable,
                route=route,
                source=source,
                version=version,
                flags=flags,
                with_status=with_status,
            )
            return _words(Operation.LOOKUP) + body + _text(name)
        case script.Call():
            return _words(Operation.CALL) + _call(operation, numbers)
        case script.Step(name):
            return _words(Operation.STEP) + _text(name)
        case script.Open(variable, library):
            return _words(Operation.OPEN) + OPEN.pack(variable=variable, flags=os.RTLD_NOW) + _text(library)
        case script.Poke(place, data):
            return _words(Operation.POKE) + _poke(place, data)
        case script.Back():
            return _words(Operation.END)
    # The rest are their fields in turn: a number, or a list after its count.
    fields = ([field] if isinstance(field, int) else [len(field), *field] for field in operation)
    return _words(Operation[type(operation).__name__.upper()], *(word for field in fields for word in field))


def _block(operations: Sequence[script.Operation], numbers: Mapping[str, int]) -> bytes:
    """One that has others inside it is followed by the number of their words."""
    parts: list[list[bytes]] = [[]]
    for operation in operations:
        parts[-1].append(_operation(operation, numbers))
        if isinstance(operation, script.Elsewhere | script.Repeat):
            parts.append([])
        elif isinstance(operation, script.Back):
            inner = b"".join(parts.pop())
            parts[-1] += (_words(len(inner) // 8), inner)
    return b"".join(parts.pop())


def encode(source: Script, names: Sequence[str]) -> bytes:
    """`names` are those of the driver's table."""
    numbers = {name: number for number, name in enumerate(names)}
    blocks = [_block(block, numbers) for block in source.blocks]
    starts, at = [], 2 + len(blocks)
    for block in blocks:
        starts.append(at)
        at += len(block) // 8 + 1
    body = b"".join(block + _words(Operation.END) for block in blocks)
    return _words(source.variables, len(blocks), *starts) + body
