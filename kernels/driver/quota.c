/* Users' suites can name a shipped program and its steps, so this name keeps the steps that it was released with. */
#define main over_limit_main
#include "over_limit.c"
#undef main
#define main counting_main
#include "counting.c"
#undef main
#define main totals_main
#include "totals.c"
#undef main

STEPS({"plain", plain}, {"pitched", pitched}, {"managed", managed}, {"async", async}, {"pool", pool},
      {"virtual", virtual_memory}, {"array", array}, {"mipmapped-array", mipmapped_array}, {"graph-node", graph_node},
      {"device-heap", device_heap}, {"churn", churn}, {"nvml-linked", linked}, {"nvml-dlsym", by_dlsym})
