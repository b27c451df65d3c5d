/* Asks a real driver library for its resolver's answers. It needs no GPU and never calls cuInit.
 *
 *   resolver LIBCUDA steps < names     "API version", then "name row version code pointer status"
 *                                      for each version at which an answer changes
 *   resolver LIBCUDA ask < queries     "code pointer status" for each "resolver version flags name"
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef int (*resolver_fn)(const char *, void **, int, uint64_t, int *);
struct answer {
    int code, status;
    void *pointer;
};

static resolver_fn resolvers[2];
static char untouched;

static struct answer ask(int resolver, const char *name, uint32_t version, uint64_t flags)
{
    struct answer answer = {.pointer = &untouched, .status = -1};
    answer.code = resolvers[resolver](name, &answer.pointer, (int)version, flags, &answer.status);
    return answer;
}

static int same(struct answer a, struct answer b)
{
    return a.code == b.code && a.status == b.status && a.pointer == b.pointer;
}

static void print(struct answer answer)
{
    Dl_info info;
    const char *pointer = "?";
    if (!answer.pointer)
        pointer = "";
    else if (answer.pointer == &untouched)
        pointer = "-";
    else if (dladdr(answer.pointer, &info) && info.dli_saddr == answer.pointer)
        pointer = info.dli_sname;
    printf("%d\t%s\t%d\n", answer.code, pointer, answer.status);
}

/* Prints each change of answer in (low, high], assuming that an answer never comes back in between. */
static void bisect(const char *name, int row, uint32_t low, struct answer at_low, uint32_t high,
                   struct answer at_high)
{
    if (same(at_low, at_high))
        return;
    if (high - low == 1) {
        printf("%s\t%d\t%" PRIu32 "\t", name, row, high);
        print(at_high);
        return;
    }
    uint32_t middle = low + (high - low) / 2;
    struct answer at_middle = ask(row / 5, name, middle, row % 5);
    bisect(name, row, low, at_low, middle, at_middle);
    bisect(name, row, middle, at_middle, high, at_high);
}

static void print_steps(const char *name, int row, uint32_t api)
{
    /* An answer does come back (an error above the driver's version, success again for a negative one),
     * so the range is cut at every release and at the sign bit first. */
    uint32_t low = 0;
    struct answer at_low = ask(row / 5, name, 0, row % 5);
    printf("%s\t%d\t0\t", name, row);
    print(at_low);
    while (low != UINT32_MAX) {
        uint32_t high = low <= api ? low + 100 : low < INT32_MAX ? INT32_MAX : UINT32_MAX;
        struct answer at_high = ask(row / 5, name, high, row % 5);
        bisect(name, row, low, at_low, high, at_high);
        low = high;
        at_low = at_high;
    }
}

int main(int argc, char **argv)
{
    void *driver = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    int api = 0;
    if (!get_version) {
        fprintf(stderr, "%s\n", argc == 3 ? dlerror() : "usage: resolver LIBCUDA steps|ask");
        return 2;
    }
    int code = get_version(&api);
    if (code) {
        fprintf(stderr, "cuDriverGetVersion returned %d%s\n", code, code == 34 ? ": a linker stub" : "");
        return 2;
    }
    resolvers[0] = dlsym(driver, "cuGetProcAddress");
    resolvers[1] = dlsym(driver, "cuGetProcAddress_v2");

    char line[512];
    int steps = !strcmp(argv[2], "steps");
    if (steps)
        printf("%d\n", api);
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = 0;
        if (steps) {
            for (int row = 0; row < 10; row++)
                if (resolvers[row / 5])
                    print_steps(line, row, api);
            continue;
        }
        int resolver, version, name_at;
        uint64_t flags;
        if (sscanf(line, "%d %d %" SCNu64 "%n", &resolver, &version, &flags, &name_at) != 3 ||
            !line[name_at] || !resolvers[resolver & 1])
            return 2;
        print(ask(resolver & 1, line + name_at + 1, version, flags));
    }
    return 0;
}
