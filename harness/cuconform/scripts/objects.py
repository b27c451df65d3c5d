"""The objects that the sweep's calls need. Each is made through the hook, so that the hook knows of it."""

from collections.abc import Mapping

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Kind, meaning
from cuconform.api.names import SET_CONTEXT
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Arm
from cuconform.scripts.arguments import MadeUpCall
from cuconform.scripts.script import Answer, Call, Either, Ref, Script

CONTEXT = "CUcontext"  # the kind of the primary context


class Objects:
    """`functions` has the variable of each entry point that can be called. `used` has those that were in this block,
    and `guessed` those of them whose arguments may not be valid."""

    def __init__(self, script: Script, library: str, functions: Mapping[str, int]) -> None:
        self.script, self.functions, self.kinds = script, functions, meaning().kinds[library]
        self.variables: dict[tuple[str, int], int] = {}
        self.used: set[str] = set()
        self.guessed: set[str] = set()
        self._in_block: dict[tuple[str, int], Ref] = {}

    def begin(self) -> None:
        """For a new block, which must make sure of its own objects."""
        self.used, self.guessed, self._in_block = set(), set(), {}

    def call(self, made_up: MadeUpCall, need: Need) -> None:
        name, is_pretended = made_up.entry.name, made_up.entry.meaning.pretend
        answer = Answer(Arm.ALWAYS if is_pretended else made_up.usual_arm, 0, made_up.outputs)
        self.script.add(Call(self.functions[name], name, made_up.arguments, need, answer))
        self.used.add(name)
        self.guessed |= {name} if made_up.guessed or is_pretended else set()

    def shared(self, name: str, number: int) -> Ref | None:
        """One that lasts, and is made by the first block that needs it."""
        kind = self.kinds.get(name)
        if kind is None or not self._maker(kind):
            return None
        key = (name, number % kind.copies)
        if key not in self._in_block:
            variable = self.variables.get(key) or self.variables.setdefault(key, self.script.variable())
            self._in_block[key] = self._shared(name, variable)
        return self._in_block[key]

    def _shared(self, name: str, variable: int) -> Ref:
        kind = self.kinds[name]
        if not kind.smaller:
            return self._make(kind, variable, Need.ONCE)
        # A hook with a memory limit may refuse so much. The call is then made on less, and is a guess.
        small = self.shared(kind.smaller, 0)
        assert small
        self._make(kind, variable, Need.TRY_ONCE)
        self.script.add(either := Either(self.script.variable(), [variable, small.variable]))
        return Ref(either.variable)

    def fresh(self, name: str) -> Ref | None:
        """One for a call that ends it."""
        kind = self.kinds.get(name)
        return self._make(kind, self.script.variable(), Need.REQUIRED) if kind and self._maker(kind) else None

    def _maker(self, kind: Kind) -> Entry | None:
        return next((catalogue().entry(name) for name in kind.make if name in self.functions), None)

    def _make(self, kind: Kind, variable: int, need: Need) -> Ref:
        entry = self._maker(kind)
        assert entry
        for earlier in kind.after:
            self.shared(earlier, 0)
        made_up = MadeUpCall(entry, False, self.shared, kind.values)
        # A call that gives no handle, such as a mapping, makes something of one of its arguments.
        paths = (kind.gives,) if kind.gives else (*entry.meaning.creates, *made_up.outputs)
        if not any(made_up.keep(path, variable) for path in paths):
            made_up.arguments[paths[0]].keeps[0] = variable
        self.call(made_up, need)
        if entry.capability == "context" and kind is not self.kinds.get(CONTEXT):
            self.restore_context()
        return Ref(variable)

    def restore_context(self) -> None:
        if SET_CONTEXT in self.functions:
            made_up = MadeUpCall(catalogue().entry(SET_CONTEXT), False, self.shared, {"ctx": f"@{CONTEXT}"})
            self.call(made_up, Need.OPTIONAL)

    def undo(self, call: MadeUpCall) -> None:
        """With the call's own arguments, so that it can be made again."""
        if (name := call.entry.meaning.undo_with) in self.functions:
            entry = catalogue().entry(name)
            undoing = MadeUpCall(entry, False, self.shared, {param.name: 0 for param in entry.params or ()})
            undoing.arguments = {param: call.arguments[param] for param in undoing.arguments}
            self.call(undoing, Need.OPTIONAL)

    def unmake(self, name: str, made: Ref, need: Need) -> None:
        """Give an object back, so that a quota does not fill up."""
        kind = self.kinds.get(name)
        if kind is None or kind.unmake not in self.functions:
            return

        def objects(wanted: str, number: int) -> Ref | None:
            return made if wanted == "it" else self.shared(wanted, number)

        entry = catalogue().entry(kind.unmake)
        if entry.meaning.destroys:
            self.call(MadeUpCall(entry, False, objects, dict.fromkeys(entry.meaning.destroys, "@it")), need)
