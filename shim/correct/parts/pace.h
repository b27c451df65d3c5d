/* Pacing launches. Each is made between begin_turn and end_turn. */
#pragma once
#include "cuda_api.h"

#ifdef __cplusplus
extern "C" {
#endif

struct turn {
    CUstream stream;
    CUevent before;
    double began; /* 0 for a launch that is not paced */
};

double pace_share(void);
struct turn begin_turn(CUstream stream);
CUresult end_turn(struct turn turn, CUresult result);

#ifdef __cplusplus
}
#endif
