"""Lowering programs that leave nothing unsaid: the sweep's and the recordings', which find their own functions,
start their own actors and may tell the driver its answers."""

from collections.abc import Iterator, Sequence

from cuconform.layouts import script as layout
from cuconform.layouts.script import Need, Variable
from cuconform.program.arguments import ANY_HANDLE, Arguments, Bound
from cuconform.program.model import (
    Block,
    Call,
    Find,
    Items,
    Name,
    Number,
    Program,
    Raw,
    Repeat,
    Statement,
    Text,
)
from cuconform.scripts import script
from cuconform.scripts.script import Operation, Ref, Script

NOTHING, CHOSEN = "NOTHING", "CHOSEN"  # a function that does nothing; the one that `each` has come to
KINDS = {"thread": layout.Actor.THREAD, "forked": layout.Actor.PROCESS, "process": layout.Actor.AFRESH}


def found(statement: Find, whole: Script, names: dict[str, Bound]) -> Operation:
    name, route, symbol, source, version, flags, with_status = statement
    asked, variable = names[source].variables[0] if source else 0, whole.variable()
    names[name] = Bound(name, ANY_HANDLE, [variable])
    if route is None:
        return script.Open(variable, symbol)
    return script.Lookup(variable, route, symbol, asked, version, flags, with_status)


class Exact:
    """Names last from one program to the next. With `guards`, a write beside an output is reported."""

    def __init__(self, guards: bool = False) -> None:
        self.script, self.guards = Script(), guards
        known = {NOTHING: Variable.CALLBACK, CHOSEN: Variable.CHOSEN}
        self.names = {name: Bound(name, ANY_HANDLE, [variable]) for name, variable in known.items()}

    def add(self, program: Program, after: Sequence[int] = ()) -> int:
        """As a block of the script, whose number it gives."""
        block = self.script.begin(program.title, after)
        for operation in self.operations(program.body):
            self.script.add(operation)
        return block

    def operations(self, body: Sequence[Statement]) -> Iterator[Operation]:
        for statement in body:
            match statement:
                case Find():
                    yield found(statement, self.script, self.names)
                case Block(actor, inner, waits):
                    yield from (script.Elsewhere(actor.number, waits), *self.operations(inner), script.Back())
                case Repeat(times, inner):
                    yield from (script.Repeat(times), *self.operations(inner), script.Back())
                case Call():
                    values = Arguments(self.script, self.names, exact=True, guards=self.guards)
                    operation = (
                        self._call(statement, values) if statement.via else self._own(statement, values)
                    )
                    self.names.update((name.text, name) for name in values.bound)
                    yield operation

    def _call(self, call: Call, values: Arguments) -> Operation:
        function, arguments = values.variable(call.via), values.of_call(call.function, call.arguments)
        return script.Call(
            function, call.function, arguments, call.need or Need.OPTIONAL, call.told, call.is_slow
        )

    def _new(self, name: str) -> int:
        self.names[name] = Bound(name, ANY_HANDLE, [variable := self.script.variable()])
        return variable

    def _own(self, call: Call, values: Arguments) -> Operation:
        """What the player does itself."""

        def variables(among: Items) -> list[int]:
            return [self.names[name.text].variables[0] for name in among.items if isinstance(name, Name)]

        match call.function, call.arguments:
            case "step", [Text(name)]:
                return script.Step(name)
            case "start", [Text(kind), Number(int(actor))]:
                return script.Spawn(actor, KINDS[kind])
            case "quit", [Number(int(actor))]:
                return script.Quit(actor)
            case "host", [Name(name), Number(int(size))]:
                return script.Host(self._new(name), size)
            case "poke", [place, Raw() as data] if isinstance(ref := values.number(place), Ref):
                return script.Poke(ref, values.raw(data, "bytes").memory)
            case "prefer", [Name(name), Items() as among]:
                return script.Prefer(self._new(name), variables(among))
            case "either", [Name(name), Items() as among]:
                return script.Either(self._new(name), variables(among))
            case "each", [Items() as among]:
                return script.Each(variables(among))
        raise ValueError(f"{call.function} has no function to be called by")
