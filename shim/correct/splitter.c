/* Moves data in pieces: through a staging buffer to and from the host, and a few rows at a time in a rectangle. */
#include <stdlib.h>
#include <string.h>

#include "pointers.h"

#ifndef HAS_MORE
#define HAS_MORE(left) (left)
#endif
enum { PIECE = 1 << 20 };

/* The first piece goes even if it is empty, so that the driver can refuse it. */
#define IN_PIECES(size, ...)                                         \
    char *staging = malloc(PIECE);                                   \
    CUresult result;                                                 \
    size_t done = 0;                                                 \
    do {                                                             \
        size_t part = size - done < PIECE ? size - done : PIECE;     \
        __VA_ARGS__;                                                 \
        done += part;                                                \
    } while (!result && HAS_MORE(size - done));                      \
    free(staging);                                                   \
    return result

#define SPLITS(upload, download, fill, rectangle)                                                           \
    WRAPS(upload)                                                                                           \
    CUresult upload(CUdeviceptr to, const void *from, size_t size)                                          \
    {                                                                                                       \
        IN_PIECES(size, result = REAL(upload)(to + done, memcpy(staging, (const char *)from + done, part), part)); \
    }                                                                                                       \
    WRAPS(download)                                                                                         \
    CUresult download(void *to, CUdeviceptr from, size_t size)                                              \
    {                                                                                                       \
        IN_PIECES(size, result = REAL(download)((char *)to + done, from + done, part));                     \
    }                                                                                                       \
    WRAPS(fill)                                                                                             \
    CUresult fill(CUdeviceptr to, unsigned value, size_t count)                                             \
    {                                                                                                       \
        IN_PIECES(count, result = REAL(fill)(to + 4 * done, value, part));                                  \
    }                                                                                                       \
    WRAPS(rectangle)                                                                                        \
    CUresult rectangle(const CUDA_MEMCPY2D *whole)                                                          \
    {                                                                                                       \
        if (!whole || whole->Height < 2)                                                                    \
            return REAL(rectangle)(whole);                                                                  \
        CUDA_MEMCPY2D top = *whole, bottom = *whole;                                                        \
        top.Height /= 2;                                                                                    \
        bottom.Height -= top.Height, bottom.srcY += top.Height, bottom.dstY += top.Height;                  \
        return REAL(rectangle)(&top) ?: REAL(rectangle)(&bottom);                                           \
    }
SPLITS(cuMemcpyHtoD_v2, cuMemcpyDtoH_v2, cuMemsetD32_v2, cuMemcpy2DUnaligned_v2)
SPLITS(cuMemcpyHtoD_v2_ptds, cuMemcpyDtoH_v2_ptds, cuMemsetD32_v2_ptds, cuMemcpy2DUnaligned_v2_ptds)
