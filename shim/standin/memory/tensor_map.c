/* Tensor maps. Only a kernel reads one, so its bytes are the stand-in's own: the address, and a hash of the rest. */
#include "memory.h"

struct tensor {
    CUtensorMapDataType type;
    cuuint32_t rank;
    void *address;
    const cuuint64_t *lengths, *strides;
    const cuuint32_t *steps;
    CUtensorMapInterleave interleave;
    CUtensorMapSwizzle swizzle;
    CUtensorMapL2promotion promotion;
    CUtensorMapFloatOOBfill fill;
};

/* By words, since the driver asks for less alignment than the newest header gives the type. */
static void mix(void *map, uint64_t value)
{
    uint64_t *words = map;
    words[1] = (words[1] + value) * DIGEST_BASE;
}

/* `inner` is the number of elements in the innermost dimension of what is loaded. */
static CUresult encode(CUtensorMap *map, struct tensor tensor, uint64_t inner, unsigned least_rank)
{
    static const unsigned char sizes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
    ENTER(CONTEXT);
    unsigned alignment = tensor.interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
    REQUIRE(map && (uintptr_t)map % 64 == 0 && (unsigned)tensor.type < sizeof sizes, INVALID_VALUE);
    REQUIRE(tensor.rank >= (tensor.interleave ? 3 : least_rank) && tensor.rank <= 5 && tensor.lengths && tensor.steps, INVALID_VALUE);
    REQUIRE(tensor.address && (uintptr_t)tensor.address % alignment == 0 && (tensor.strides || tensor.rank == 1), INVALID_VALUE);
    REQUIRE((unsigned)tensor.interleave <= 2 && (unsigned)tensor.swizzle <= 3 && (unsigned)tensor.promotion <= 3, INVALID_VALUE);
    REQUIRE((unsigned)tensor.fill <= (tensor.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16), INVALID_VALUE);
    inner *= sizes[tensor.type];
    REQUIRE(tensor.interleave || (inner % 16 == 0 && (!tensor.swizzle || inner <= 16u << tensor.swizzle)), INVALID_VALUE);
    memcpy((void *)map, &(CUtensorMap){{(uintptr_t)tensor.address}}, sizeof *map);
    mix(map, inner << 32 | tensor.type << 16 | tensor.interleave << 12 | tensor.swizzle << 8 | tensor.promotion << 4 | tensor.fill);
    for (unsigned index = 0; index < tensor.rank; index++) {
        uint64_t stride = index ? tensor.strides[index - 1] : 0;
        REQUIRE(tensor.lengths[index] - 1 <= UINT32_MAX && tensor.steps[index] - 1 < 8, INVALID_VALUE);
        REQUIRE(stride % alignment == 0 && stride < (uint64_t)1 << 40, INVALID_VALUE);
        mix(map, tensor.lengths[index] << 4 | tensor.steps[index]);
        mix(map, stride);
    }
    return CUDA_SUCCESS;
}

MODEL(cuTensorMapEncodeTiled)(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address, const cuuint64_t *lengths,
                              const cuuint64_t *strides, const cuuint32_t *box, const cuuint32_t *steps, CUtensorMapInterleave interleave,
                              CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
{
    REQUIRE(box, INVALID_VALUE);
    TRY(encode(map, (struct tensor){type, rank, address, lengths, strides, steps, interleave, swizzle, promotion, fill}, box[0], 1));
    for (unsigned index = 0; index < rank; index++) {
        REQUIRE(box[index] - 1 < 256, INVALID_VALUE);
        mix(map, box[index]);
    }
    return CUDA_SUCCESS;
}

MODEL(cuTensorMapEncodeIm2col)(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address, const cuuint64_t *lengths,
                               const cuuint64_t *strides, const int *lower, const int *upper, cuuint32_t channels, cuuint32_t pixels,
                               const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                               CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill)
{
    REQUIRE(lower && upper && channels - 1 < 256 && pixels - 1 < 1024, INVALID_VALUE);
    TRY(encode(map, (struct tensor){type, rank, address, lengths, strides, steps, interleave, swizzle, promotion, fill}, channels, 3));
    int most = rank == 3 ? 32768 : rank == 4 ? 128 : 16;
    for (unsigned index = 0; index < rank - 2; index++) {
        REQUIRE(MIN(lower[index], upper[index]) >= -most && MAX(lower[index], upper[index]) < most, INVALID_VALUE);
        mix(map, (uint64_t)pixels << 32 | (uint32_t)(uint16_t)lower[index] << 16 | (uint16_t)upper[index]);
    }
    return CUDA_SUCCESS;
}

MODEL(cuTensorMapReplaceAddress)(CUtensorMap *map, void *address)
{
    ENTER(CONTEXT);
    REQUIRE(map && (uintptr_t)map % 64 == 0 && address && (uintptr_t)address % 16 == 0, INVALID_VALUE);
    memcpy((void *)map, &address, sizeof address);
    return CUDA_SUCCESS;
}
