"""The objects that the sweep's calls need. Each is made through the hook, so that the hook knows of it."""

from collections.abc import Mapping
from itertools import count

from cuconform.api.catalogue import Entry, catalogue
from cuconform.api.meaning import Kind, Scalar, Values, meaning
from cuconform.api.names import SET_CONTEXT
from cuconform.layouts.script import Need
from cuconform.layouts.trace import Arm
from cuconform.program.model import Call, Data, Items, Name, Statement
from cuconform.program.sweep import Variant
from cuconform.program.sweep.made_up import MadeUpCall
from cuconform.scripts.script import Answer

CONTEXT = "CUcontext"  # the kind of the primary context


class Objects:
    """Calls are added to `body`. `functions` has the name of each entry point that can be called. `used` has those that
    were in this program, and `guessed` those of them whose arguments may not be valid. An empty name is no object."""

    def __init__(self, library: str, functions: Mapping[str, str], suffix: str = "") -> None:
        self.functions, self.kinds, self._numbers = functions, meaning().kinds[library], count(1)
        self.suffix = suffix  # of every name
        self.body: list[Statement] = []
        self.ended: dict[str, str] = {}  # by kind, the objects that were made for a call that ends them
        self.used: set[str] = set()
        self.guessed: set[str] = set()
        self._lasting: dict[tuple[str, int], str] = {}
        self._in_program: dict[tuple[str, int], str] = {}

    def new_name(self, kind: str) -> str:
        return f"{kind.replace('-', '_')}{next(self._numbers)}{self.suffix}"

    def begin(self) -> None:
        """For a new program, which must make sure of its own objects."""
        self.used, self.guessed, self._in_program, self.ended = set(), set(), {}, {}

    def made_up(self, entry: Entry, variant: Variant, values: Values | None = None) -> MadeUpCall:
        """A call that ends an object gets one of its own."""

        def object_for(kind: str, number: int) -> str:
            if not kind.startswith("own "):
                return self.shared(kind, number)
            made = self.fresh(kind[4:])
            return made and self.ended.setdefault(kind[4:], made)

        is_wide = variant in (Variant.WIDE, Variant.OTHER_FLAGS)
        return MadeUpCall(entry, is_wide, object_for, {**_ended_values(entry, is_wide), **(values or {})})

    def keep_outputs(self, call: MadeUpCall) -> dict[str, str]:
        """Names the objects that it makes, and gives them by kind."""
        creates = call.entry.meaning.creates.items()
        return {kind: name for path, kind in creates if call.keep(path, name := self.new_name(kind))}

    def unmake_all(self, made: Mapping[str, str]) -> None:
        """Those, and then all that this program has shared."""
        shared = [(kind, name) for (kind, _), name in self._in_program.items()]
        for kind, name in (*made.items(), *reversed(shared)):
            self.unmake(kind, name, Need.OPTIONAL)

    def call(self, made_up: MadeUpCall, need: Need) -> None:
        name, is_pretended = made_up.entry.name, made_up.entry.meaning.pretend
        answer = Answer(Arm.ALWAYS if is_pretended else made_up.usual_arm, 0, made_up.outputs)
        self.body.append(made_up.as_call(self.functions[name], need, answer))
        self.used.add(name)
        self.guessed |= {name} if made_up.guessed or is_pretended else set()

    def shared(self, name: str, number: int) -> str:
        """One that lasts, and is made by the first program that needs it."""
        kind = self.kinds.get(name)
        if kind is None or not self._maker(kind):
            return ""
        key = (name, number % kind.copies)
        if key not in self._in_program:
            self._in_program[key] = self._shared(kind, self._lasting.setdefault(key, self.new_name(name)))
        return self._in_program[key]

    def _shared(self, kind: Kind, name: str) -> str:
        if not kind.smaller:
            return self._make(kind, name, Need.ONCE)
        # A hook with a memory limit may refuse so much. The call is then made on less, and is a guess.
        small, either = self.shared(kind.smaller, 0), self.new_name(kind.smaller)
        self._make(kind, name, Need.TRY_ONCE)
        self.body.append(Call("either", (Name(either), Items((Name(name), Name(small))))))
        return either

    def fresh(self, name: str) -> str:
        """One for a call that ends it."""
        kind = self.kinds.get(name)
        return self._make(kind, self.new_name(name), Need.REQUIRED) if kind and self._maker(kind) else ""

    def _maker(self, kind: Kind) -> Entry | None:
        return next((catalogue().entry(name) for name in kind.make if name in self.functions), None)

    def _make(self, kind: Kind, name: str, need: Need) -> str:
        entry = self._maker(kind)
        assert entry
        for earlier in kind.after:
            self.shared(earlier, 0)
        made_up = MadeUpCall(entry, False, self.shared, kind.values)
        # A call that gives no handle, such as a mapping, makes something of one of its arguments.
        paths = (kind.gives,) if kind.gives else (*entry.meaning.creates, *made_up.outputs)
        if not any(made_up.keep(path, name) for path in paths):
            made_up.arguments[paths[0]] = Data("keep", (Name(name), made_up.arguments[paths[0]]))
        self.call(made_up, need)
        if entry.capability == "context" and kind is not self.kinds.get(CONTEXT):
            self.restore_context()
        return name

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

    def unmake(self, name: str, made: str, need: Need) -> None:
        """Give an object back, so that a quota does not fill up."""
        kind = self.kinds.get(name)
        if kind is None or kind.unmake not in self.functions:
            return

        def objects(wanted: str, number: int) -> str:
            return made if wanted == "it" else self.shared(wanted, number)

        entry = catalogue().entry(kind.unmake)
        if entry.meaning.destroys:
            self.call(MadeUpCall(entry, False, objects, dict.fromkeys(entry.meaning.destroys, "@it")), need)


def _ended_values(entry: Entry, is_wide: bool) -> dict[str, Scalar]:
    values: dict[str, Scalar] = {}
    for path, kind in entry.meaning.destroys.items():
        stated = entry.meaning.values.get(path)
        stated = stated[is_wide] if isinstance(stated, list) else stated
        if stated is None or str(stated).startswith("@"):
            values[path] = f"@own {str(stated)[1:] if stated else kind}"
    return values
