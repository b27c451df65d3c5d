"""The table of meanings covers the whole catalogue, and names nothing that is not there."""

import pytest

from cuconform.api.catalogue import catalogue
from cuconform.api.meaning import CAPABILITIES, TYPED, WRITTEN, Effect, Role, meaning, parse_pointer

KNOWN, TABLE = catalogue(), meaning()
LIBRARIES = pytest.mark.parametrize("library", ["driver", "runtime", "nvml"])


def families(library):
    return {
        name: TABLE.families[name] for name, group in KNOWN.families.items() if group[0].library == library
    }


def below(type_name, path):
    """The type at a path of fields, or None."""
    for name in filter(None, path.split(".")):
        ctype = KNOWN.type(type_name)
        ctype = KNOWN.type(ctype.to) if ctype.kind == "pointer" else ctype
        type_name = next((field.type for field in ctype.fields if field.name == name), None)
        if type_name is None:
            return None
    return type_name


def types_at(family, key):
    member, _, path = key.rpartition("/")
    name, _, rest = path.partition(".")
    params = (
        p
        for e in (e for e in KNOWN.entries.values() if e.family == family)
        if member in ("", e.name)
        for p in e.params or ()
    )
    return [found for p in params if p.name == name and (found := below(p.type, rest))]


def bad_values(values, types_of, kinds):
    for path, given in values.items():
        types = [KNOWN.type(name) for name in types_of(path)]
        constants = {name for ctype in types for name, _ in ctype.values}
        if not types:
            yield f"no {path}"
        for value in given if isinstance(given, list) else [given]:
            if (
                not isinstance(value, str)
                or value.partition("+")[0] in ("guess", "zero", "absent")
                or value.startswith("version ")
            ):
                continue
            if value.startswith("@"):
                yield from [f"no kind {value}"] * (value[1:].partition("+")[0] not in kinds)
            elif not constants.issuperset(value.split()) and not any(
                ctype.kind in ("pointer", "array") for ctype in types
            ):
                yield f"{path} has no constant {value}"


def test_every_family_is_classified():
    assert TABLE.families.keys() == KNOWN.families.keys()
    for family in TABLE.families.values():
        assert {family.capability, *family.also} <= set(CAPABILITIES)
        assert family.effect != Effect.UNKNOWN


@LIBRARIES
def test_every_pointer_has_a_role_and_a_length_that_can_be_read(library):
    wrong = []
    for name, family in families(library).items():
        for entry in KNOWN.families[name]:
            params = {param.name: param for param in entry.params or ()}
            plain = entry.name[:-5] if entry.per_thread else entry.name
            for param in (param for param in params.values() if KNOWN.type(param.type).kind == "pointer"):
                text = family.pointers.get(f"{plain}/{param.name}") or family.pointers.get(param.name)
                pointer = parse_pointer(text) if text else None
                is_untyped = KNOWN.type(KNOWN.type(param.type).to).kind == "void"
                if (
                    pointer is None
                    or (pointer.count_from and pointer.count_from not in params)
                    or (
                        pointer.sized_by
                        and KNOWN.canonical(params[pointer.sized_by].type) not in TABLE.value_sizes
                    )
                    or (pointer.role in TYPED and is_untyped and "[" not in text)
                    or (pointer.role == Role.ARGUMENTS and not pointer.count_from)
                    or (pointer.role in WRITTEN and param.type.startswith("const") and "**" not in param.type)
                ):
                    wrong.append(f"{entry.name}: {param.name}: {text}")
    assert wrong == []


@LIBRARIES
def test_a_family_names_only_what_it_has(library):
    wrong, kinds = [], TABLE.kinds[library]
    for name, family in families(library).items():
        paths = [*family.pointers, *family.creates, *family.destroys, *family.size_if, *family.limited]
        paths += [*family.part_of, *family.part_of.values(), *family.needed]
        paths += [path for path in family.varies if path != "result"]
        paths += [path for factors in family.size.values() for path in factors]
        for length, places in family.splits.items():
            steps = {} if places == "rectangle" else places
            paths += [length, *steps, *(step for step in steps.values() if isinstance(step, str))]
        problems = [f"no {path}" for path in paths if not types_at(name, path)]
        problems += bad_values(family.values, lambda path, name=name: types_at(name, path), kinds)
        problems += [
            f"no kind {k}" for k in (*family.creates.values(), *family.destroys.values()) if k not in kinds
        ]
        problems += [
            f"no family {f}" for f in (*family.undone_by, *family.read_by) if f not in KNOWN.families
        ]
        problems += ["destroys nothing"] * (family.effect == Effect.DESTROY and not family.destroys)
        problems += ["creates nothing"] * (family.effect == Effect.CREATE and not family.creates)
        problems += ["has no size"] * (family.capability == "allocate" and not family.size)
        wrong += [f"{name}: {problem}" for problem in problems]
    assert wrong == []


@LIBRARIES
def test_a_kind_is_made_by_entry_points_of_its_library(library):
    wrong, kinds = [], TABLE.kinds[library]
    for name, kind in kinds.items():
        for entry in map(KNOWN.entries.__getitem__, (*kind.make, *filter(None, [kind.unmake]))):
            assert entry.library == library, name
        for family in {KNOWN.entries[entry].family for entry in kind.make}:
            values = {**kind.values, **({kind.gives: 0} if kind.gives else {})}
            wrong += [
                f"{name}: {p}" for p in bad_values(values, lambda path, f=family: types_at(f, path), kinds)
            ]
    assert wrong == []


def test_a_struct_names_only_what_it_has():
    wrong, kinds = [], {name for kinds in TABLE.kinds.values() for name in kinds}
    for name, struct in TABLE.structs.items():
        paths = [
            *struct.pointers,
            *filter(None, (parse_pointer(p).count_from for p in struct.pointers.values())),
        ]
        for path, union in struct.unions.items():
            paths += [union.tag, *(f"{path}.{member}" for member in union.members.values())]
            constants = dict(KNOWN.type(below(name, union.tag)).values)
            wrong += [f"{name}: no constant {tag}" for tag in union.members if tag not in constants]
        wrong += [f"{name}: is an alias"] * (KNOWN.canonical(name) != name)
        wrong += [f"{name}: no {path}" for path in paths if not below(name, path)]
        problems = bad_values(struct.values, lambda path, name=name: filter(None, [below(name, path)]), kinds)
        wrong += [f"{name}: {problem}" for problem in problems]
    for name, sizes in TABLE.value_sizes.items():
        wrong += [
            f"{name}: no constant {key}" for key in sizes.keys() - {"default", *dict(KNOWN.type(name).values)}
        ]
    assert wrong == []


def test_a_function_of_the_runtime_means_what_its_namesake_in_the_driver_does():
    families = meaning().families
    pairs = [
        (own, families.get(f"cu{name[4:]}")) for name, own in families.items() if name.startswith("cuda")
    ]
    said = [[(each.effect, each.commits, bool(each.lapses)) for each in pair] for pair in pairs if pair[1]]
    assert len(said) > 100
    assert [pair for pair in said if pair[0] != pair[1]] == []
