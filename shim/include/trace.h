/* The trace: one file that every witnessed process maps and appends to, so that it survives a crash.
 * cuconform/trace/format.py holds the same layout. A reference to a record is its offset in words. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

enum option {
    OPTION_STANDIN = 1,  /* the stand-in, not a real driver, is behind the witness */
    OPTION_COUNT = 2,    /* count calls for each binding instead of writing a record of each */
    OPTION_TIME = 4,     /* a call's record has its start and end, in nanoseconds */
    OPTION_PAYLOAD = 8,  /* keep code images and copied data whole */
    OPTION_TABLES = 16,  /* observe the slots of export tables */
    OPTION_SHALLOW = 32, /* keep no memory behind arguments */
    OPTION_OFF = 64,     /* for timing: wrap nothing, and put nothing in front of a real driver */
};
enum problem { PROBLEM_FULL = 1, PROBLEM_DISK = 2, PROBLEM_BINDINGS = 4 };

/* The answer that the lower witness gives for one family while a probe has armed it. */
enum arm_mode { ARM_OFF, ARM_IF_UNMODELLED, ARM_ALWAYS };
struct arm {
    uint32_t mode, entry;
    int32_t result;
    uint32_t size;
    unsigned char outputs[4096]; /* blobs */
};

enum path { PATH_TABLE, PATH_DRIVER, PATH_DRIVER_BEHIND, PATH_NVML, PATH_NVML_BEHIND, PATH_RUNTIME, PATH_REPLACEMENT,
            PATH_HOOKS };

struct trace_header {
    char magic[8];
    uint32_t options;
    _Atomic uint32_t problems;
    uint64_t limit, start;
    _Atomic uint64_t next;
    _Atomic uint64_t progress; /* changes whenever the program, not the hook, gets something done */
    struct arm arm;
    char paths[]; /* in the order of enum path, each ended by a zero; an empty one ends the hooks */
};

enum record_type { RECORD_OBJECT = 1, RECORD_LOOKUP, RECORD_CALL, RECORD_MARK };
struct record {
    uint32_t size;
    uint8_t type, flags;
    uint16_t entry;
    uint32_t pid, tid;
};

/* An object's record has its side in `flags`, and its path after the header. */
enum side { SIDE_PROGRAM, SIDE_HOOK, SIDE_WITNESS, SIDE_BEHIND, SIDE_OTHER_DRIVER };

enum route {
    ROUTE_LAZY, ROUTE_NOW, ROUTE_NOPLT, ROUTE_DLSYM, ROUTE_DEFAULT, ROUTE_NEXT, ROUTE_RESOLVER, ROUTE_SLOT,
    ROUTE_BELOW,
};
enum owner { OWNER_PENDING, OWNER_NOBODY, OWNER_UNTOUCHED, OWNER_HOOK, OWNER_DRIVER, OWNER_UNSEEN, OWNER_STILL_NULL };

/* A lookup's record has its route in `flags`, and in `entry` what a true driver would have given. */
struct lookup_record {
    struct record head;
    uint64_t target, flags;
    _Atomic uint64_t calls;
    uint32_t caller, via; /* the asking object's record; the lookup that gave the resolver */
    int32_t version, code, status_before, status_after;
    uint16_t given; /* the entry point, where the driver owns the target */
    uint8_t owner, has_status;
    char name[];
};

enum call_flag {
    CALL_BELOW = 1, CALL_RETURNED = 2, CALL_SCRIPTED = 4, CALL_UNMODELLED = 8,
    CALL_ECHO_ROOM = 16, CALL_ECHOED = 32,
};

/* After this: two times if asked for, the frame's words, the input blobs, the output blobs. */
struct call_record {
    struct record head;
    uint32_t lookup, parent, end; /* end: where the trace stood on return */
    int32_t result;
    uint32_t input_size, words;
};

/* A simple call above ends with room for its echo: the call below, if that comes next and has the same entry and
 * words. The echo's output blobs follow it. It is scripted or unmodelled if the call above says so. */
struct echo {
    uint32_t end; /* 0 until it returns */
    int32_t result;
};

enum blob_state { BLOB_BYTES, BLOB_DIGEST, BLOB_UNREADABLE };
enum blob_part { PART_POINTEE, PART_HOST_DATA };

/* `size` bytes follow, padded to a word. A digest is the true length and a hash of the start. */
struct blob {
    uint8_t word, part, state, unused;
    uint32_t size;
};

/* A mark's record has its kind in `flags`. */
enum mark { MARK_STEP, MARK_END, MARK_VALUE, MARK_EXPECT, MARK_SKIP, MARK_FACT, MARK_GUARD };
struct mark_record {
    struct record head;
    int64_t value;
    char text[];
};

static inline uint64_t padded(uint64_t size)
{
    return (size + 7) & ~(uint64_t)7;
}
