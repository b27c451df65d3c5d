"""A reproducer for a fault in one lookup or call: that, what it needs, and a check of what was wrong."""

from collections.abc import Iterator, Sequence

from cuconform.api.catalogue import catalogue, declare
from cuconform.api.layout import layout_of
from cuconform.api.meaning import WRITTEN, Role
from cuconform.api.names import RESOLVERS, plain_form
from cuconform.api.structs import leaves_of
from cuconform.judge import causes
from cuconform.judge.causes import Stage
from cuconform.judge.exchange import Exchange
from cuconform.layouts.trace import Owner, Route
from cuconform.program.recorded.pieces import Piece
from cuconform.program.values import member
from cuconform.reproduce.emit import GUARD, Emitter, indented, literal
from cuconform.reproduce.scene import Scene
from cuconform.results.model import Verdict
from cuconform.scripts import script
from cuconform.trace.events import Called
from cuconform.trace.format import Lookup, kernel_parameters

_PATTERN = 0x5A
_BY_COUNT = (causes.REPEATED, causes.SWALLOWED, causes.REROUTED, causes.UNRELATED)
_BY_OUTPUT = (causes.OUTPUT_CHANGED, causes.OUTPUT_LATE)


class Writer:
    """`spies` are the functions that stand in front of the driver's, and go before main."""

    def __init__(self, scene: Scene, kept: Sequence[int]) -> None:
        self.scene, self.body, self.spies = scene, Emitter(), list[str]()
        self.cause = causes.CAUSES.get(scene.detail.cause, causes.CRASH)
        self.is_made_up = any(scene.pieces[place].is_made_up for place in kept)
        self._spied = 0
        for place in kept:
            piece, is_last = scene.pieces[place], place == kept[-1]
            *before, operation = piece.operations
            for other in before:
                self.body.add(other)
            if isinstance(operation, script.Call) and piece.call:
                (self._last_call if is_last else self._call)(
                    operation, piece, piece.call, scene.traced[piece.line]
                )
            elif is_last and isinstance(operation, script.Lookup) and scene.lookup:
                self.body.lines += ["", *self._last_lookup(operation, scene.lookup)]
            else:
                self.body.add(operation)

    def text(self) -> str:
        self.body.lines[:0] = ["require_standin();"] * self.is_made_up
        return self.body.source(self.spies)

    def _last_lookup(self, operation: script.Lookup, lookup: Lookup) -> Iterator[str]:
        name, found = literal(lookup.name), self.body.lookup(operation)
        if self.cause.verdict == Verdict.BYPASSED:
            yield f"void *address = {found};"
            yield f"if (hook_is_present({self.scene.failure.session.hook.replaces:d}))"
            yield f"    CHECK(address != drivers_own({literal(lookup.entry)}));"
        elif self.cause.stage == Stage.ROUTE:
            yield f"void *address = {found};"
            yield f'CHECK(address != dlsym(dlopen("libcuda.so.1", RTLD_NOW), {literal(self.scene.detail.reached)}));'
        elif lookup.via:
            question = f"{name}, {lookup.version}, {lookup.flags}"
            yield f"struct answer got = ask({self.body.variables[operation.source][0]}, {question});"
            yield f"struct answer drivers = ask(drivers_own({literal(lookup.via.entry)}), {question});"
            yield "CHECK(got.code == drivers.code);"
            yield from ["CHECK(got.status == drivers.status);"] * (lookup.via.entry == RESOLVERS[1])
            yield "CHECK(!got.function == !drivers.function);"
            yield "CHECK((got.function == &untouched) == (drivers.function == &untouched));"
        else:
            yield f"void *address = {found};"
            is_absent = lookup.owner == Owner.NOBODY and lookup.route <= Route.DLSYM
            yield "CHECK(address);" if is_absent else f"CHECK(!address == !drivers_own({name}));"

    def _spy(self, entry: str, lines: Sequence[str], answer: int | None) -> str:
        """Has these lines run in place of the driver's function, and then gives the answer, or passes the call on."""
        self._spied += 1
        self.body.entries[entry] = None
        spy, known = f"spy_{self._spied}", catalogue().entry(entry)
        names = "".join(f", {param.name}" for param in known.params or ())
        result = f"PASS_ON(&{spy}, {entry}{names})" if answer is None else answer
        head = known.prototype().replace(f"{entry}(", f"in_{entry}_{self._spied}(", 1)
        self.spies += [
            f"static struct spy {spy};",
            f"static {head}",
            "{",
            *indented([*lines, f"return {result};"]),
            "}",
            "",
        ]
        self.body.lines.append(f"SPY_ON(&{spy}, {entry}, in_{entry}_{self._spied});")
        return spy

    def _answered(self, piece: Piece, exchange: Exchange) -> dict[str, int]:
        """What the driver is not to be asked: an error that was injected, and what is too large or not valid."""
        both = (*(exchange.control.children if exchange.control else ()), *exchange.sent, *exchange.own)
        told = {
            below.entry: below.result
            for below in both
            if below.scripted and catalogue().entry(below.entry).params
        }
        return ({exchange.entry.name: 0} if piece.is_made_up else {}) | told

    def _expected(self, exchange: Exchange) -> int:
        return (exchange.control or exchange.call).result

    def _call(self, operation: script.Call, piece: Piece, _: Called, exchange: Exchange) -> None:
        spies = [self._spy(entry, [], result) for entry, result in self._answered(piece, exchange).items()]
        function, arguments = (
            self.body.function(operation),
            ", ".join(self.body.arguments(operation).values()),
        )
        is_alike = exchange.call.result == self._expected(exchange)
        call = f"{function}({arguments})"
        self.body.lines.append(f"GIVES({exchange.call.result}, {call});" if is_alike else f"{call};")
        self.body.lines += [f"spy_pause(&{spy}, 1);" for spy in spies]

    def _last_call(self, operation: script.Call, piece: Piece, call: Called, exchange: Exchange) -> None:
        cause, entry, body = self.cause, exchange.entry, self.body
        function, answers = body.function(operation), self._answered(piece, exchange)
        body.lines.append("")
        given = body.arguments(operation, guarded=cause is causes.OVERRUN)
        inside: dict[str, list[str]] = {name: [] for name in answers}
        after = []
        if cause.stage == Stage.ROUTE or cause in _BY_COUNT:
            self.spies += ["static int times_reached;", ""]
            inside[entry.name] = ["times_reached++;"]
            if (other := self.scene.detail.reached) and catalogue().entry(other).params is not None:
                stream = layout_of(other).stream if other == plain_form(entry.name) else None
                wrong = (
                    f'give_up(1, "the call has reached {other}");'  # which a stream of its own makes right
                )
                inside[other] = (
                    [f"if (!{stream.name})", f"    {wrong}", "times_reached++;"] if stream else [wrong]
                )
            after += ["usleep(200000);"] * self.scene.failure.surveyed.terms.defers(entry.name)
            after.append("CHECK(times_reached == 1);")
        elif cause is causes.ARGUMENT_CHANGED:
            fields = " ".join(f"{declare(param.type, param.name)};" for param in entry.params or ())
            self.spies += [f"static struct {{ {fields} }} given;", ""]
            body.lines += [f"given.{name} = {value};" for name, value in given.items()]
            given = {name: f"given.{name}" for name in given}
            instead = (
                c.entry for c in exchange.own if catalogue().entry(c.entry).capability == entry.capability
            )
            for name in dict.fromkeys((entry.name, *([exchange.below.entry] if exchange.below else instead))):
                inside[name] = list(self._arrives_whole(call, name))
        elif cause in _BY_OUTPUT:
            outputs = list(self._outputs(call, only_faulty=True))
            inside[entry.name], answers[entry.name] = (
                [f"memset({n}, {_PATTERN:#x}, {size});" for n, size in outputs],
                0,
            )
            after += [f"CHECK(is_filled({given[name]}, {_PATTERN:#x}, {size}));" for name, size in outputs]
        elif cause is causes.OVERRUN:
            after += [
                f"CHECK(is_filled((char *){given[n]} + {size}, {GUARD:#x}, 8));"
                for n, size in self._outputs(call)
            ]
        for name, lines in inside.items():
            self._spy(name, lines, answers.get(name))
        made = f"{function}({', '.join(given.values())})"
        if cause is causes.REFUSAL_LEAKS:
            body.lines += [
                "size_t before = free_memory();",
                f"if ({made})",
                "    CHECK(free_memory() >= before);",
            ]
        elif cause is causes.REFUSAL_CODE:
            body.lines += [f"int result = {made};", "CHECK(!result || result == CUDA_ERROR_OUT_OF_MEMORY);"]
        else:
            body.lines += [f"GIVES({answers.get(entry.name, self._expected(exchange))}, {made});", *after]

    def _faulty(self) -> list[str]:
        return [path for fault in self.scene.detail.faults if (path := fault.partition(" ")[2])]

    def _outputs(self, call: Called, only_faulty: bool = False) -> Iterator[tuple[str, int]]:
        faulty = {path.partition(".")[0] for path in self._faulty()}
        for argument in layout_of(call.entry).arguments:
            held = call.outputs.get(argument.name)
            if (
                argument.role in WRITTEN
                and held
                and not held.state
                and (argument.name in faulty or not only_faulty)
            ):
                yield argument.name, len(held.data)

    def _arrives_whole(self, call: Called, reached: str) -> Iterator[str]:
        """Of the arguments that were changed, or of all if one was lost."""
        theirs = {argument.name for argument in layout_of(reached).arguments}
        paths = self._faulty()
        for argument in (a for a in layout_of(call.entry).arguments if a.name in theirs):
            name, own = argument.name, [p for p in paths if p.lstrip("&").partition(".")[0] == argument.name]
            is_struct = argument.type.kind in ("struct", "union")
            if argument.role in (Role.ARGUMENTS, Role.EXTRA) and "kernelParams" in paths:
                yield from _same_memory(call, name, name, argument.role)
            elif paths and not own:
                continue
            elif is_struct:
                yield f"CHECK(is_same(&{name}, &given.{name}, sizeof {name}));"
            elif argument.role in (Role.IN, Role.INOUT, Role.TEXT) and name in call.inputs:
                yield from _same_behind(call, name, argument.type.to, own)
            else:
                yield f"CHECK({name} == given.{name});"


def _same_memory(call: Called, path: str, place: str, role: Role | None) -> Iterator[str]:
    held = call.inputs.get(path)
    if held and not held.state and role == Role.ARGUMENTS:
        yield f"CHECK({place});"
        for number, (_, size) in enumerate(kernel_parameters(held.data)[0]):
            yield f"CHECK(is_same({place}[{number}], given.{place}[{number}], {size}));"
    elif held and not held.state and role == Role.EXTRA:
        yield f"CHECK({place} && is_same({place}[1], given.{place}[1], {len(held.data)}));"
    elif held:
        size = int.from_bytes(held.data[:8], "little") if held.state else len(held.data)
        yield f"CHECK(is_same({place}, given.{place}, {size}));"


def _same_behind(call: Called, name: str, type_name: str, paths: Sequence[str]) -> Iterator[str]:
    fields = [path.lstrip("&").removeprefix(name) for path in paths]
    leaves = [
        leaf
        for leaf in leaves_of(type_name)
        if leaf.path and any(f"{f}.".startswith(f"{leaf.path}.") for f in fields)
    ]
    yield from [f"CHECK({name});"] if leaves else _same_memory(call, name, name, Role.IN)
    for leaf in leaves:
        place = f"{name}->{member(leaf.path)[1:]}"
        if leaf.pointer and leaf.pointer.is_followed:
            yield from _same_memory(call, name + leaf.path, place, leaf.pointer.role)
        else:
            both = ", ".join(f"(char *){side}{name} + {leaf.offset}" for side in ("", "given."))
            yield f"CHECK(is_same({both}, {leaf.type.size})); /* {place} */"
