/* Giving other processes an allocation, or a pool and what comes from it. */
#include <unistd.h>

#include "../work/work.h"

enum { LAZY_PEER_ACCESS = 1 };

/* What a handle holds. A real one starts with an address, whose first byte may be 0. */
struct ticket {
    uint64_t zero, inode, pid, pool, serial;
};

static CUresult write_ticket(void *handle, size_t size, struct memory *memory, uint64_t pool)
{
    TRY(export_store(memory->store, "", 0));
    memset(handle, 0, size);
    const struct shared *shared = memory->store->shared;
    memcpy(handle, &(struct ticket){0, shared->inode, (uint64_t)getpid(), pool, shared->serial}, sizeof(struct ticket));
    return CUDA_SUCCESS;
}

static CUresult import_range(struct memory **made, enum memory_kind kind, uint64_t inode, void *owner)
{
    struct store *store;
    TRY(import_store(&store, inode));
    char *addresses = reserve_addresses(0, store->size, GRANULE);
    if (!addresses) {
        drop_store(store);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    ANSWER(made, add_memory(kind, (uintptr_t)addresses, store, store->size, owner));
}

MODEL(cuIpcGetMemHandle)(CUipcMemHandle *handle, CUdeviceptr address)
{
    ENTER(CONTEXT);
    struct memory *memory = memory_at(address);
    REQUIRE(handle && memory && memory->kind == DEVICE, INVALID_VALUE);
    return write_ticket(handle, sizeof *handle, memory, 0);
}

/* A context that opens it again gets the same address, and must close it as often. No other of its device can open it. */
MODEL(cuIpcOpenMemHandle_v2)(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
    struct ticket ticket;
    struct memory *opened = NULL;
    ENTER(CONTEXT);
    memcpy(&ticket, &handle, sizeof ticket);
    REQUIRE(address && flags == LAZY_PEER_ACCESS && ticket.inode, INVALID_VALUE);
    REQUIRE(ticket.pid != (uint64_t)getpid(), INVALID_CONTEXT);
    const struct shared *shared = shared_with_inode(ticket.inode);
    REQUIRE(shared && shared->serial == ticket.serial, INVALID_HANDLE);
    EACH(memory, memory, live[MEMORY])
        if (memory->kind == IMPORTED && memory->context && memory->context->device == current_context()->device &&
            memory->store->shared->inode == ticket.inode)
            opened = memory;
    REQUIRE(!opened || opened->context == whole(current_context()), INVALID_HANDLE);
    REQUIRE(opened || !import_range(&opened, IMPORTED, ticket.inode, whole(current_context())), INVALID_HANDLE);
    opened->references++;
    ANSWER(address, opened->address);
}

/* The first version refuses to open it again. */
MODEL(cuIpcOpenMemHandle)(CUdeviceptr *address, CUipcMemHandle handle, unsigned flags)
{
    CUdeviceptr opened;
    ENTER(CONTEXT);
    TRY(standin_cuIpcOpenMemHandle_v2(address ? &opened : NULL, handle, flags));
    if (memory_at(opened)->references == 1)
        ANSWER(address, opened);
    memory_at(opened)->references--;
    return CUDA_ERROR_ALREADY_MAPPED;
}

MODEL(cuIpcCloseMemHandle)(CUdeviceptr address)
{
    ENTER(CONTEXT);
    struct memory *memory = memory_at(address);
    REQUIRE(memory && memory->kind == IMPORTED, INVALID_VALUE);
    if (!--memory->references) {
        wait_for_context(memory->context);
        destroy(memory);
    }
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolExportToShareableHandle)(void *output, CUmemoryPool handle, CUmemAllocationHandleType type, unsigned long long flags)
{
    ENTER(INIT);
    FIND(pool, pool, handle, POOL, INVALID_VALUE);
    REQUIRE(output && !flags && type && type == pool->properties.handleTypes && !pool->is_imported, INVALID_VALUE);
    if (!pool->identity)
        TRY(new_store(&pool->identity, pool->device, 1, 0));
    TRY(export_store(pool->identity, &pool->properties, sizeof pool->properties));
    int file = open_shared(pool->identity->shared);
    REQUIRE(file >= 0, OPERATING_SYSTEM);
    ANSWER((int *)output, file);
}

MODEL(cuMemPoolImportFromShareableHandle)(CUmemoryPool *handle, void *descriptor, CUmemAllocationHandleType type, unsigned long long flags)
{
    struct store *identity;
    CUmemPoolProps properties;
    uint64_t inode;
    ENTER(INIT);
    REQUIRE(handle && !flags && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, INVALID_VALUE);
    TRY(inode_behind(&inode, (int)(intptr_t)descriptor));
    TRY(import_store(&identity, inode));
    memcpy(&properties, identity->shared->properties, sizeof properties);
    properties.location.id = MAX(identity->device, 0);
    CUresult result = standin_cuMemPoolCreate(handle, &properties);
    if (result) {
        drop_store(identity);
        return result;
    }
    ((struct pool *)*handle)->identity = identity;
    ((struct pool *)*handle)->is_imported = true;
    return CUDA_SUCCESS;
}

MODEL(cuMemPoolExportPointer)(CUmemPoolPtrExportData *data, CUdeviceptr address)
{
    ENTER(INIT);
    struct memory *memory = memory_at(address);
    REQUIRE(data && memory && memory->kind == POOLED && memory->pool && memory->pool->properties.handleTypes, INVALID_VALUE);
    if (is_on_host(memory))
        return UNMODELLED;
    return write_ticket(data, sizeof *data, memory, memory->pool->identity ? memory->pool->identity->shared->inode : 0);
}

MODEL(cuMemPoolImportPointer)(CUdeviceptr *address, CUmemoryPool handle, CUmemPoolPtrExportData *data)
{
    struct ticket ticket;
    struct memory *memory;
    ENTER(INIT);
    FIND(pool, pool, handle, POOL, INVALID_VALUE);
    REQUIRE(address && data && pool->is_imported, INVALID_VALUE);
    memcpy(&ticket, data, sizeof ticket);
    REQUIRE(!ticket.pool || ticket.pool == pool->identity->shared->inode, INVALID_VALUE);
    TRY(import_range(&memory, POOLED, ticket.inode, NULL));
    memory->pool = pool;
    ANSWER(address, memory->address);
}
