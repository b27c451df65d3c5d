"""The offset and size of each kernel parameter, read from a file with no GPU and no toolkit."""

from cuconform.params.kernel import Kernel, Param
from cuconform.params.reader import read_params

__all__ = ["Kernel", "Param", "read_params"]
