/* How a driver-API probe comes by its functions: linked, by dlsym, or in the way that the CUDA runtime does. */
#include <dlfcn.h>
#include <stdio.h>

#include "links.h"
#include "probe.h"
#include "witness_link.h"

typedef int (*resolver_fn)(const char *, void **, int, uint64_t, int *);
extern struct cuconform_link *cuconform_link;

static void *by_dlsym(const char *name)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    probe_expect(driver != NULL, "libcuda.so.1 can be opened");
    return dlsym(driver, name);
}

static void *by_resolver(resolver_fn resolver, unsigned id)
{
    const struct table *table = cuconform_link->table;
    const struct entry *entry = table_entry(table, id);
    void *address = NULL;
    int status = 0;
    resolver(table_at(table, entry->query_name), &address, (int)entry->query_version, entry->plain == id ? 0 : 2, &status);
    return address;
}

/* The runtime takes the newest resolver by dlsym, asks it for itself, and asks that one for the rest. */
static void *like_the_runtime(unsigned id)
{
    static _Atomic(resolver_fn) resolver;
    const struct table *table = cuconform_link->table;
    unsigned newest = table_find(table, "cuGetProcAddress_v2");
    if (!table_entry(table, newest)->exported)
        newest = table_find(table, "cuGetProcAddress");
    if (!table_entry(table, newest)->exported || !table_entry(table, id)->query_version)
        return by_dlsym(table_name(table, id));
    if (!resolver) {
        resolver_fn first = (resolver_fn)by_dlsym(table_name(table, newest));
        resolver = first ? (resolver_fn)by_resolver(first, newest) : NULL;
    }
    return resolver ? by_resolver(resolver, id) : by_dlsym(table_name(table, id));
}

int probe_has(const char *name)
{
    return !cuconform_link || table_entry(cuconform_link->table, table_find(cuconform_link->table, name))->exported;
}

void *probe_entry(const char *name)
{
    static void *_Atomic found[MAX_ENTRIES];
    const char *route = probe_option("route");
    char text[160];
    if (!cuconform_link)
        return by_dlsym(name);
    unsigned id = table_find(cuconform_link->table, name);
    if (!table_entry(cuconform_link->table, id)->exported) {
        snprintf(text, sizeof text, "this driver has no %s", name);
        probe_skip(text);
    }
    if (!found[id])
        found[id] = !strcmp(route, "linked") ? cuconform_lazy + id * LINK_SIZE : strcmp(route, "dlsym") ? like_the_runtime(id) : by_dlsym(name);
    if (!found[id]) {
        snprintf(text, sizeof text, "%s is found", name);
        probe_expect(0, text);
    }
    return found[id];
}
