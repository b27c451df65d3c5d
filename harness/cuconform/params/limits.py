"""The bounds that keep a corrupt or hostile file from taking all time or memory."""

MIB = 1 << 20

IMAGE_BYTES = 256 * MIB  # one cubin, PTX module or ELF table, decompressed
UNPACKED_BYTES = 1024 * MIB  # all that a file decompresses to, or else
UNPACKED_RATIO = 100  # this many times the file's size, if that is more
ITEMS = 2_000_000  # tokens, sections, symbols and attributes in a file, and
ITEMS_PER_BYTE = 2  # this many more for each of its bytes
TOKEN_BYTES = MIB  # one word of PTX
SECTIONS = 1_000_000  # in one ELF file
KERNELS = 1_000_000
NAME_BYTES = 256 * MIB  # all kernel names together
PARAMS = 32_764  # of one kernel: CUDA allows as many bytes
LAYOUT_PARAMS = 2_000_000  # in all distinct parameter lists together
