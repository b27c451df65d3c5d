/* Device code, as far as its declarations tell: kernels with their parameters and needs, and variables. */
#pragma once
#include "../memory/memory.h"

/* A kernel of a library, a function of a module, or a variable of either. A kernel has settings for each device, and a
 * function has its own in the first row. */
struct symbol {
    struct object head;
    char *name, *initial;
    uint32_t count, (*layout)[2]; /* each parameter's offset and size */
    uint64_t size;                /* of a variable, or of all the parameters */
    int facts[CU_FUNC_ATTRIBUTE_MAX], settings[MAX_CARDS][CU_FUNC_ATTRIBUTE_MAX];
    unsigned is_set[MAX_CARDS];
    enum kind reference_kind;
    bool is_managed, is_loaded;
    void *reference;
    struct memory *memory;
    struct symbol *kernel; /* that a function came from */
    struct { unsigned block[3], shared, size; char *bytes; } old; /* for cuLaunchGrid */
};

/* A module or a library. In one that `is_opaque`, any kernel is found and nothing more is known. */
struct module {
    struct object head;
    bool is_opaque, uses_heap;
    int target, constant_size;
    struct module *library;
    struct { const char *address; char *text; } preserved; /* PTX that the caller has promised to keep, and a copy */
};

/* module.c */
struct symbol *add_symbol(struct module *module, enum kind kind, const char *name);
struct symbol *add_kernel(struct module *module, const char *name);
void add_parameter(struct symbol *kernel, uint32_t index, uint32_t offset, uint32_t size);
CUresult read_image(struct module *module, const char *image);
CUresult load(void *handle, const char *image, enum kind kind);
CUresult read_file(char **content, size_t *size, const char *path);
CUresult function_in(struct symbol **function, const void *handle, struct context *context);
#define EACH_SYMBOL(name, module, wanted) EACH(symbol, name, (module)->head.owned) if (name->head.kind == (wanted))

/* link.c */
CUresult take_jit_options(unsigned count, const CUjit_option *options, void **values);

/* ptx.c and cubin.c */
CUresult read_ptx(struct module *module, const char *text);
bool is_compiled(const char *image);
CUresult read_compiled(struct module *module, const char *image);

/* attributes.c: those of a launch, a stream or a kernel's node */
enum holder { OF_LAUNCH, OF_STREAM, OF_NODE };
struct attributes {
    CUlaunchAttributeValue of[CU_LAUNCH_ATTRIBUTE_MAX];
};
void reset_attributes(struct attributes *attributes);
bool is_attribute(CUlaunchAttributeID id, enum holder holder);
CUresult set_attribute(struct attributes *attributes, CUlaunchAttributeID id, const CUlaunchAttributeValue *value);
CUresult get_attribute(CUlaunchAttributeValue *value, const struct attributes *attributes, CUlaunchAttributeID id, enum holder holder);
CUresult attributes_of(struct attributes *attributes, const CUlaunchConfig *config);

/* function.c */
int function_attribute(const struct symbol *function, CUfunction_attribute attribute, int device);
#define FUNCTION_ATTRIBUTE(function, name) function_attribute(function, CU_FUNC_ATTRIBUTE_##name, NO_DEVICE)

/* occupancy.c */
int resident_blocks(const struct symbol *function, uint64_t threads, uint64_t dynamic_shared);
CUresult cluster_size(uint64_t *size, const struct symbol *function, const struct attributes *attributes, const unsigned grid[3]);

/* launch.c. One launch: how long it has the card, how much of the card it fills, and what it adds to which address. */
struct run {
    int device;
    uint64_t duration, threads, waves, address, amount;
    double load;
    bool uses_heap, adds, spins;
    uint32_t count, (*layout)[2], size;
};
CUresult prepare_run(struct run *run, CUDA_KERNEL_NODE_PARAMS_v3 *given, struct context *context, const struct attributes *attributes);
char *pack_parameters(struct run *run, const CUDA_KERNEL_NODE_PARAMS_v3 *given, size_t *size);
CUresult begin_run(const struct run *run, struct context *context);
void end_run(const struct run *run, struct context *context);
