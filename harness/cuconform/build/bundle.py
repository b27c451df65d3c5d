"""Bundles: built runtime programs with their runtimes, for a GPU machine that has no toolkit and no network."""

import io
import json
import lzma
import shutil
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cuconform.build.programs import Variant, source_hash
from cuconform.cache.entries import SEAL, cached, digest
from cuconform.errors import CannotJudge
from cuconform.files import replacing

FORMAT = 1
MOST_BYTES = 2 << 30
MOST_FILES = 20_000
_INDEX = "bundle.json"


def _place(source: Path, variant: Variant) -> str:
    return f"{source.stem}-{source_hash(source)}-{variant.toolkit}-{variant.label}"


@dataclass(frozen=True)
class Bundle:
    file: Path
    folder: Path

    def program(self, source: Path, variant: Variant) -> Path:
        path = self.folder / _place(source, variant) / source.stem
        if not path.is_file():
            what = f"{source.name} as it is now, for {variant.toolkit} {variant.label}"
            raise CannotJudge(f"{self.file}: it does not hold {what}; bundle again, or narrow the run")
        return path


def write_bundle(path: Path, programs: Iterable[tuple[Path, Variant, Path]]) -> None:
    """Each item is a source, a variant and the built program, whose folder holds its shared runtime too."""
    index = json.dumps({"format": FORMAT}).encode()
    with replacing(path) as raw, tarfile.open(fileobj=raw, mode="w:xz", preset=4) as archive:
        head = tarfile.TarInfo(_INDEX)
        head.size = len(index)
        archive.addfile(head, io.BytesIO(index))
        # By toolkit, so that the copies of one runtime lie close enough together to compress away.
        for source, variant, built in sorted(programs, key=lambda item: (item[1].toolkit, item[1].static)):
            for file in sorted(set(built.parent.iterdir()) - {built.parent / SEAL}):
                archive.add(file, f"{_place(source, variant)}/{file.name}")


def open_bundle(path: Path) -> Bundle:
    if not path.is_file():
        raise CannotJudge(f"{path}: no such bundle")
    return Bundle(path, cached("bundle", digest(path), lambda folder: _unpack(path, folder), compiled=False))


def _unpack(path: Path, folder: Path) -> None:
    total = 0
    try:
        with tarfile.open(path, "r|xz") as archive:
            for count, member in enumerate(archive):
                total, parts, content = total + member.size, member.name.split("/"), None
                if total > MOST_BYTES or count > MOST_FILES:
                    raise CannotJudge(f"{path}: it unpacks to more than 2 GiB or {MOST_FILES} files")
                if member.isfile():
                    content = archive.extractfile(member)
                if content and count == 0 and member.name == _INDEX:
                    if (found := json.loads(content.read(4096))["format"]) != FORMAT:
                        raise CannotJudge(
                            f"{path}: bundle format {found!r}; this release reads format {FORMAT}"
                        )
                    continue
                if not (content and count and len(parts) == 2) or {"", ".", ".."} & set(parts):
                    raise CannotJudge(f"{path}: not a bundle: it holds {member.name!r}")
                (folder / parts[0]).mkdir(exist_ok=True)
                with (folder / member.name).open("wb") as file:
                    shutil.copyfileobj(content, file)
                (folder / member.name).chmod(0o755)
    except (tarfile.TarError, lzma.LZMAError, EOFError, ValueError, KeyError, TypeError) as error:
        raise CannotJudge(f"{path}: not a bundle, or a truncated one: {error}") from error
