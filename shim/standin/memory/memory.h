/* Memory as the driver keeps it: stores hold bytes, and ranges of addresses lead to them. */
#pragma once
#include "../standin.h"

#define UNCOUNTED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

enum { CHUNK = 32 << 20 }; /* what pools and graphs take at a time */
#define LARGEST_SIZE ((uint64_t)1 << 44)

/* store.c. Physical memory. Its bytes are mapped when they are first needed, and a granule that is not `written` is zero. */
struct store {
    unsigned references;
    int device;
    uint64_t size, charged;
    char *bytes;
    bool *written;
    bool is_lent, is_imported; /* lent bytes are the program's own */
    struct shared *shared;
};
char *reserve_addresses(uint64_t wanted, uint64_t size, uint64_t alignment);
void release_addresses(uint64_t address, uint64_t size);
CUresult new_store(struct store **store, int device, uint64_t size, uint64_t charged);
void drop_store(struct store *store);
char *store_bytes(struct store *store, uint64_t offset, uint64_t length, bool writing);
CUresult export_store(struct store *store, const void *properties, size_t length);
CUresult import_store(struct store **store, uint64_t inode);
CUresult inode_behind(uint64_t *inode, int descriptor);

/* store.c. Small allocations share a granule, in a list of blocks for each use. */
struct extent {
    uint64_t start, size;
    struct block *block;
};
enum use { FOR_LINEAR, FOR_ARRAYS, FOR_MODULES };
uint64_t best_gap(struct list extents, uint64_t size, uint64_t end, size_t *index, uint64_t *gap);
CUresult place(struct extent *extent, struct context *context, enum use use, uint64_t size, uint64_t *address);
void unplace(struct extent *extent);

/* ranges.c. Its owner is a context, a module or nothing. One that was `freed_on` a stream waits for it. */
enum memory_kind { DEVICE, MANAGED, HOST, REGISTERED, POOLED, OF_GRAPH, MAPPED, IMPORTED, OF_MODULE };
struct memory {
    struct object head;
    enum memory_kind kind;
    uint64_t address, size, offset;
    struct store *store;
    struct extent extent;
    struct context *context;
    unsigned flags, references;
    bool synchronises;
    const void *freed_on;
    unsigned char access[MAX_CARDS + 1]; /* of a mapping: by device, and then the host's */
    union {
        struct pool *pool;
        struct physical *physical;
        struct lease *lease;
        struct advice *advice;
    };
    void (*release)(struct memory *memory);
};
struct memory *add_memory(enum memory_kind kind, uint64_t address, struct store *store, uint64_t size, void *owner);
CUresult allocate(struct memory **made, enum memory_kind kind, int device, uint64_t size, void *owner);
struct memory *memory_at(uint64_t address);
struct memory *memory_within(uint64_t address, uint64_t size);
bool is_on_host(const struct memory *memory);
unsigned access_to(const struct memory *memory, const struct context *context);
bool is_reachable(uint64_t address, uint64_t size, bool writing);
void move_bytes(uint64_t address, char *outside, uint64_t size, bool writing);
CUresult device_at(int *device, CUmemLocation location);

/* virtual.c */
struct reservation {
    struct object head;
    uint64_t address, size;
};
struct physical {
    struct object head;
    struct store *store;
    CUmemAllocationProp properties;
    unsigned handles, mappings;
};
struct reservation *reservation_at(uint64_t address);

/* pool.c */
struct pool {
    struct object head;
    int device;
    CUmemPoolProps properties;
    uint64_t attributes[CU_MEMPOOL_ATTR_USED_MEM_HIGH + 1];
    struct list extents;
    unsigned char access[MAX_CARDS + 1];
    bool is_default, is_destroyed, is_imported;
    struct store *identity; /* what is exported in its name */
};
CUresult check_pool_properties(int *device, const CUmemPoolProps *properties);
void release_pools(void);

/* array.c. Its rows lie one after another in the store. */
struct array {
    struct object head;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    uint64_t row, rows, slices, footprint;
    unsigned element;
    struct store *store;
    struct extent extent;
};
unsigned element_size(CUarray_format format, unsigned channels); /* 0 if there is no such element */

/* texture.c */
void *new_reference(enum kind kind, void *owner);
