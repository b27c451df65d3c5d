"""Reading prototypes and types out of a toolkit's headers with libclang."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

from cuconform.api.catalogue import Entry, Field, Kind, Param, Type
from cuconform.api.names import family_of, library_of, plain_form
from cuconform.cache.system import compiler
from cuconform.errors import CannotJudge
from cuconform.files import SHIM

# Integer types whose name gives them a meaning that their width does not.
_NAMED: dict[str, Kind] = {
    "size_t": "size",
    "CUdevice_v1": "device",
    "CUdeviceptr_v1": "devptr",
    "CUdeviceptr_v2": "devptr",
    "CUmemGenericAllocationHandle_v1": "handle",
    "CUtexObject_v1": "handle",
    "CUsurfObject_v1": "handle",
}
_SYSTEM_HEADERS = ("GL/gl.h", "EGL/egl.h", "EGL/eglext.h")


class Headers:
    """Collects entries and types. Where several toolkits describe a name, the first one read counts.
    A runtime function with another signature in the next toolkit gets a second entry."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.types: dict[str, Type] = {}

    def read(self, include: Path) -> None:
        try:
            from clang import cindex
        except ImportError as error:
            raise CannotJudge(
                "deriving the catalogue needs libclang: install the `catalogue` extra"
            ) from error
        builtin = subprocess.check_output([*compiler(), "-print-file-name=include"], text=True).strip()
        unit = cindex.Index.create().parse(
            str(SHIM / "derive/everything.h"),
            ["-xc", f"-I{include}", f"-isystem{builtin}", "-I/absent"],
            unsaved_files=[(f"/absent/{name}", "") for name in _SYSTEM_HEADERS],
        )
        for problem in unit.diagnostics:
            if problem.severity >= problem.Error:
                raise CannotJudge(f"{include}: {problem}")
        for node in unit.cursor.get_children():
            name = node.spelling
            is_api = node.kind.name == "FUNCTION_DECL" and re.match(r"cu[A-Z]|(__)?cuda[A-Z]|nvml", name)
            if is_api and node.storage_class.name != "STATIC":
                self._keep(name, node)

    def _keep(self, name: str, node: Any) -> None:
        if name not in self.entries:
            self.entries[name] = self._entry(node)
        elif library_of(name) == "runtime":
            entry = self._entry(node)
            earlier = f"{plain_form(name)}_v1{name.removeprefix(plain_form(name))}"
            types = ([param.type for param in each.params or ()] for each in (entry, self.entries[name]))
            if next(types) != next(types):
                self.entries.setdefault(earlier, replace(entry, name=earlier, symbol=name))

    def _entry(self, node: Any) -> Entry:
        params = tuple(
            Param(argument.spelling or f"arg{index}", self._parameter_type(argument.type))
            for index, argument in enumerate(node.get_arguments())
        )
        family = family_of(node.spelling)
        return Entry(node.spelling, family, 0, self._add(node.result_type), params)

    def _parameter_type(self, ctype: Any) -> str:
        if ctype.kind.name in ("CONSTANTARRAY", "INCOMPLETEARRAY"):
            return self._pointer(ctype.element_type, ctype.get_canonical().is_const_qualified())
        return self._add(ctype)

    def _pointer(self, target: Any, const: bool) -> str:
        if target.get_canonical().kind.name.startswith("FUNCTION"):
            return self._define("CUanyFunction", Type("function", 8, 8))
        to = self._add(target)
        if to.endswith("*"):
            name = f"{to}const *" if const else f"{to}*"
        else:
            name = f"const {to} *" if const else f"{to} *"
        return self._define(name, Type("pointer", 8, 8, to))

    def _define(self, name: str, described: Type) -> str:
        self.types.setdefault(name, described)
        return name

    def _add(self, ctype: Any, anonymous: str = "") -> str:
        """Describe a type, and return the name that it is filed under."""
        kind = ctype.kind.name
        if kind == "ELABORATED":
            return self._add(ctype.get_named_type(), anonymous)
        if kind == "POINTER":
            return self._pointer(ctype.get_pointee(), ctype.get_pointee().is_const_qualified())
        if kind == "CONSTANTARRAY":
            element = self._add(ctype.element_type, anonymous)
            base, bracket, rest = element.partition("[")
            name = f"{base}[{ctype.element_count}]{bracket}{rest}"
            return self._define(name, Type("array", ctype.get_size(), ctype.get_align(), element))
        if kind == "TYPEDEF":
            return self._typedef(ctype.get_declaration())
        if kind in ("RECORD", "ENUM"):
            tag = ctype.get_declaration().spelling
            return self._tagged(tag if tag.isidentifier() else anonymous, ctype)
        return self._define(ctype.spelling.removeprefix("const "), self._scalar(ctype))

    def _scalar(self, ctype: Any) -> Type:
        kind = ctype.kind.name
        if kind == "VOID":
            return Type("void", 0)
        return Type("float" if kind in ("FLOAT", "DOUBLE") else "int", ctype.get_size(), ctype.get_align())

    def _typedef(self, node: Any) -> str:
        name: str = node.spelling
        if name in self.types:
            return name
        under, plain = node.underlying_typedef_type, node.type.get_canonical()
        under = under.get_named_type() if under.kind.name == "ELABORATED" else under
        if name in _NAMED:
            return self._define(name, Type(_NAMED[name], plain.get_size(), plain.get_align()))
        is_named = under.spelling in _NAMED or plain.kind.name in ("RECORD", "ENUM", "POINTER")
        if under.kind.name == "TYPEDEF" and is_named:
            inner = self._add(under)
        elif plain.kind.name in ("RECORD", "ENUM"):
            return self._tagged(name, plain)
        elif plain.kind.name == "POINTER":
            is_function = plain.get_pointee().kind.name.startswith("FUNCTION")
            return self._define(name, Type("function" if is_function else "handle", 8, 8))
        else:
            inner = self._add(plain)
        return self._define(name, self.types[inner]._replace(to=inner, alias=True, fields=(), values=()))

    def _tagged(self, name: str, ctype: Any) -> str:
        if name in self.types:
            return name
        node = ctype.get_declaration()
        size, align = max(ctype.get_size(), 0), max(ctype.get_align(), 1)
        if ctype.kind.name == "ENUM":
            values = tuple((item.spelling, item.enum_value) for item in node.get_children() if item.spelling)
            return self._define(name, Type("enum", 4, 4, values=values))
        kind: Kind = "union" if node.kind.name == "UNION_DECL" else "struct"
        self.types[name] = Type(kind, size, align)  # a type may point to itself
        members = list(ctype.get_fields())
        if not any(member.is_bitfield() for member in members):
            fields = []
            for index, member in enumerate(members):
                label = member.spelling if member.spelling.isidentifier() else f"unnamed{index}"
                described = self._add(member.type, f"{name}_{label}")
                fields.append(Field(label, member.get_field_offsetof() // 8, described))
            del self.types[name]  # so that a type is filed after those that it holds
            self.types[name] = Type(kind, size, align, fields=tuple(fields))
        return name
