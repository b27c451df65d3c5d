/* Two devices: work on each, copies between them, and a limit for each. */
#include <stdio.h>

#include "shown.h"

static CUcontext contexts[2];

static void use(int device)
{
    OK(cuCtxSetCurrent(contexts[device]));
}

static void begin(void)
{
    int count = 0;
    OK(cuInit(0));
    OK(cuDeviceGetCount(&count));
    if (count < 2)
        probe_skip("the program is shown only one device");
    for (int device = 0; device < 2; device++)
        if (!contexts[device])
            OK(cuDevicePrimaryCtxRetain(&contexts[device], device));
    use(0);
}

static void work_on(int device)
{
    struct addition addition = {.small = 3, .wide = 4};
    CUmodule module;
    CUfunction kernel;
    CUdevice current = -1;
    int ordinal = -1;
    use(device);
    OK(cuModuleLoadData(&module, ADD_PTX));
    OK(cuModuleGetFunction(&kernel, module, KERNEL_NAME));
    OK(cuMemAlloc_v2(&addition.total, MIB));
    OK(cuPointerGetAttribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, addition.total));
    OK(cuMemsetD8_v2(addition.total, 0, sizeof(uint64_t)));
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, ARGUMENTS(addition), NULL));
    expect_launches(addition, 1);
    OK(cuCtxGetDevice(&current));
    DEMAND(ordinal == device && current == device, "memory and work go to the current device",
           "with device %d current, the memory is on %d, and %d is current afterwards", device, ordinal, current);
    OK(cuModuleUnload(module));
}

static void each(void)
{
    begin();
    for (int turn = 1; turn < 4; turn++)
        work_on(turn % 2);
}

/* Each answer is compared with the control run's, so one that is remembered from the other device shows. */
static void answers(void)
{
    size_t sizes[2] = {0}, totals[2] = {0};
    begin();
    for (int turn = 0; turn < 3; turn++) {
        int device = turn % 2;
        CUdevice current = -1;
        use(device);
        OK(cuCtxGetDevice(&current));
        OK(cuDeviceGetAttribute(&(int){0}, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, device));
        OK(cuDeviceGetPCIBusId((char[16]){0}, 16, device));
        OK(cuDeviceTotalMem_v2(&sizes[device], device));
        OK(cuMemGetInfo_v2(&(size_t){0}, &totals[device]));
        DEMAND(current == device, "a query is about the device that is current", "device %d is, and it says %d", device, current);
    }
    int is_mixed_up = sizes[0] != sizes[1] && totals[0] == totals[1] && (totals[0] == sizes[0] || totals[0] == sizes[1]);
    DEMAND(!is_mixed_up, "a query is about the device that is current",
           "cuMemGetInfo gives %zu MiB for both devices, which have %zu and %zu", totals[0] / MIB, sizes[0] / MIB, sizes[1] / MIB);
}

static void identity(void)
{
    begin();
    for (int device = 0; device < 2; device++) {
        CUuuid by_cuda;
        char by_nvml[96], digits[3];
        OK(cuDeviceGetUuid(&by_cuda, device));
        OK(NVML(nvmlDeviceGetUUID)(card_of(device), by_nvml, sizeof by_nvml));
        snprintf(digits, sizeof digits, "%02x", (unsigned char)by_cuda.bytes[0]);
        DEMAND(!strncmp(by_nvml + strlen("GPU-"), digits, 2), "CUDA and NVML give one UUID for the card on a bus",
               "for device %d, CUDA's starts with %s, and NVML's is %s", device, digits, by_nvml);
    }
}

static void peers(void)
{
    CUdeviceptr memory[2];
    uint64_t sent = 0x1122334455667788, received = 0;
    begin();
    for (int device = 1; device >= 0; device--) {
        use(device);
        OK(cuMemAlloc_v2(&memory[device], MIB));
    }
    OK(cuMemcpyHtoD_v2(memory[0], &sent, sizeof sent));
    OK(cuMemcpyPeer(memory[1], contexts[1], memory[0], contexts[0], sizeof sent));
    OK(cuCtxEnablePeerAccess(contexts[1], 0));
    OK(cuMemcpyPeerAsync(memory[0] + 64, contexts[0], memory[1], contexts[1], sizeof sent, NULL));
    OK(cuMemcpyDtoH_v2(&received, memory[0] + 64, sizeof received));
    OK(cuCtxDisablePeerAccess(contexts[1]));
    DEMAND(received == sent, "bytes come back from another device as they were sent", "they are %#" PRIx64, received);
    OK(cuMemFree_v2(memory[0]));
    OK(cuMemFree_v2(memory[1]));
}

static void access_for_both(void)
{
    CUmemAllocationProp place = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUmemAccessDesc rights[2];
    CUmemGenericAllocationHandle handle;
    CUdeviceptr range;
    int are_peers = 0;
    begin();
    OK(cuDeviceCanAccessPeer(&are_peers, 1, 0));
    if (!are_peers)
        probe_skip("the devices are not peers");
    for (int device = 0; device < 2; device++)
        rights[device] = (CUmemAccessDesc){{.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    OK(cuMemCreate(&handle, 2 * MIB, &place, 0));
    OK(cuMemAddressReserve(&range, 2 * MIB, 0, 0, 0));
    OK(cuMemMap(range, 2 * MIB, 0, handle, 0));
    OK(cuMemSetAccess(range, 2 * MIB, rights, 2));
    for (int device = 0; device < 2; device++) {
        unsigned long long granted = 0;
        OK(cuMemGetAccess(&granted, &rights[device].location, range));
        DEMAND(granted == rights[device].flags, "each device gets the access that it is given", "device %d has %llu", device, granted);
    }
    OK(cuMemUnmap(range, 2 * MIB));
    OK(cuMemAddressFree(range, 2 * MIB));
    OK(cuMemRelease(handle));
}

static void reset_one(void)
{
    uint64_t sent = 5, found = 0;
    CUdeviceptr memory;
    begin();
    OK(cuMemAlloc_v2(&memory, MIB));
    OK(cuMemcpyHtoD_v2(memory, &sent, sizeof sent));
    OK(cuDevicePrimaryCtxReset_v2(1));
    contexts[1] = NULL;
    CUresult read = cuMemcpyDtoH_v2(&found, memory, sizeof found);
    DEMAND(!read && found == sent, "to reset one device leaves another's memory alone", "reading it gives the code %d and the value %" PRIu64,
           read, found);
    OK(cuMemFree_v2(memory));
}

static size_t room_on(int device)
{
    use(device);
    return room_up_to(limit_on(device));
}

static void begin_limited(enum way way)
{
    begin();
    needs_counting(PLAIN);
    needs_counting(way);
}

static void own_limits(void)
{
    begin_limited(PLAIN);
    for (int device = 0; device < 2; device++) {
        size_t room = room_on(device), most = limit_on(device);
        int holds = room <= most + rounding(most) && room + probe_context_memory() + margin(most) >= most;
        DEMAND(!is_limited() || holds, "each device grants its own limit", "device %d grants %zu MiB, with a limit of %zu MiB", device,
               room / MIB, most / MIB);
    }
}

/* Memory is taken on one device with `taking` current, and freed with the other current. */
static void charged(enum way way, int owner, int taking)
{
    begin_limited(way);
    size_t before[2] = {room_on(0), room_on(1)};
    struct piece piece = {.way = way, .size = in_granules(before[owner] / 2), .device = owner};
    use(owner);
    OK(cuStreamCreate(&piece.stream, 1));
    use(taking);
    int granted = take(&piece);
    DEMAND(granted, "what fits a device's limit is granted", "%zu MiB on device %d were refused", piece.size / MIB, owner);
    for (int is_held = 1; is_held >= 0; is_held--) {
        OK(cuStreamSynchronize(piece.stream));
        for (int device = 0; device < 2; device++) {
            size_t room = room_on(device), due = before[device] - (is_held && device == owner ? piece.size : 0);
            DEMAND(!is_limited() || is_near(room, due, limit_on(device)), "memory counts against the device that it is on",
                   "with %zu MiB %s on device %d, device %d grants %zu MiB, and not %zu", piece.size / MIB, is_held ? "held" : "freed",
                   owner, device, room / MIB, due / MIB);
        }
        use(!owner);
        if (is_held)
            give_back(piece);
    }
}

static void first_full(void) { charged(PLAIN, 0, 0); }
static void second_full(void) { charged(PLAIN, 1, 1); }
static void virtual_elsewhere(void) { charged(VIRTUAL, 1, 0); }
static void stream_of_second(void) { charged(ASYNC, 1, 1); }
static void pool_of_second(void) { charged(POOL, 1, 1); }

static void other_reset(void)
{
    begin_limited(PLAIN);
    struct piece piece = {.size = in_granules(room_on(0) / 2)};
    if (!take(&piece))
        return;
    size_t before = room_on(0);
    OK(cuDevicePrimaryCtxReset_v2(1));
    size_t after = room_on(0);
    DEMAND(!is_limited() || is_near(before, after, limit()), "to reset one device leaves another's count alone",
           "device 0 grants %zu MiB before device 1 is reset, and %zu MiB after", before / MIB, after / MIB);
}

static void shows(enum view view)
{
    struct shown before[2];
    begin_limited(PLAIN);
    for (int device = 0; device < 2; device++) {
        use(device);
        before[device] = first_shown_by(view, limit_on(0) > limit_on(1) ? limit_on(0) : limit_on(1));
        DEMAND(!is_limited() || is_near(before[device].total, limit_on(device), 8 * limit_on(device)), "each device shows its own limit",
               "%s gives %zu MiB for device %d", view_names[view], before[device].total / MIB, device);
    }
    struct piece piece = {.size = in_granules(room_on(1) / 2)};
    if (!take(&piece))
        return;
    expect_shown(view, before[1], piece.size, limit_on(1), "on this device");
    use(0);
    expect_shown(view, before[0], 0, limit_on(0), "here, and some on the other device");
    give_back(piece);
}

static void shown_by_cuda(void) { shows(BY_CUDA); }
static void shown_by_nvml(void) { shows(BY_NVML); }

STEPS({"each", each}, {"answers", answers}, {"identity", identity}, {"peers", peers},
      {"access", access_for_both}, {"reset-one", reset_one}, {"own-limits", own_limits}, {"first-full", first_full},
      {"second-full", second_full}, {"virtual-elsewhere", virtual_elsewhere}, {"stream-of-second", stream_of_second},
      {"pool-of-second", pool_of_second}, {"other-reset", other_reset}, {"cuda", shown_by_cuda}, {"nvml", shown_by_nvml})
