"""The lines that take and give back device memory by each path, as the meanings' `allocators` have them."""

from cuconform.api.meaning import meaning


def size_text(size: int) -> str:
    return f"{size >> 20} * MiB" if not size % (1 << 20) else str(size)


def part(limit: int, sixteenths: float) -> int:
    """In whole granules."""
    return max(round(limit * sixteenths / 16 / (2 << 20)), 1) * (2 << 20)


def _shape(size: int, texel: int, depth: int, element: str) -> str:
    """The driver pads an array's height and depth, so those are powers of two."""
    texels, height = size // texel // max(depth, 1), 256
    while texels // height > 8192 and height < (16384 if depth else 32768):
        height *= 2
    return f"Width: {max(texels // height, 1)}, Height: {height}, {element}"


def take(path: str, name: str, size: int | str, **given: object) -> str:
    """A `size` that is a name serves only the paths that count bytes."""
    values = {"device": 0, "stream": 0, "row": 512, "levels": 1, "depth": 0, "flags": 0, "texel": 16, **given}
    if isinstance(size, int):
        element = str(values.get("element", "Format: CU_AD_FORMAT_FLOAT, NumChannels: 4"))
        texel, depth = (int(str(values[key])) for key in ("texel", "depth"))
        values |= {"rows": size // 512, "shape": _shape(size, texel, depth, element)}
    return (
        meaning()
        .allocators[path]
        .take.format(name=name, size=size_text(size) if isinstance(size, int) else size, **values)
    )


def give_back(path: str, name: str, device: int = 0, stream: object = 0) -> str:
    return meaning().allocators[path].free.format(name=name, device=device, stream=stream)
