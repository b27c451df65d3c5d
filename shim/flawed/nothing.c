/* Its wrapper has the name that a C++ compiler gives one that lacks extern "C". */
#include "cuda_api.h"

__attribute__((visibility("default"))) CUresult _Z6cuInitj(unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}
