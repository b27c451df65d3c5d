/* Copying the memory behind a call's arguments into the trace. A hook may pass any pointer, so a bad one is
 * written down as unreadable and never followed. */
#include <errno.h>
#include <sys/uio.h>

#include "faults.h"

enum { KEPT_PAYLOAD = 1 << 30, MAX_TEXT = 64 << 10, KEPT_STRING = 256 };

static bool move(void *to, const void *from, uint64_t size, bool writing)
{
    if (!(trace->options & OPTION_PAYLOAD) && !is_on_stack(writing ? to : from, size)) {
        struct iovec source = {(void *)from, size}, destination = {to, size};
        ssize_t moved = writing ? process_vm_writev(process_id(), &source, 1, &destination, 1, 0)
                                : process_vm_readv(process_id(), &destination, 1, &source, 1, 0);
        if (moved >= 0 || errno == EFAULT)
            return moved == (ssize_t)size;
        /* Emulators lack these calls, and some containers forbid them. */
        uintptr_t start = (uintptr_t)(writing ? to : from);
        for (uintptr_t page = start & -page_size; page < start + size; page += page_size)
            if (!is_readable(page))
                return false;
    }
    if (!to || !from)
        return false;
    memcpy(to, from, size);
    return true;
}

bool read_memory(void *to, const void *from, uint64_t size)
{
    return move(to, from, size, false);
}

bool write_memory(void *to, const void *from, uint64_t size)
{
    return move(to, from, size, true);
}

static uint64_t text_length(const char *text)
{
    char chunk[256];
    for (uint64_t length = 0; length < MAX_TEXT;) {
        uint64_t size = sizeof chunk - (uintptr_t)(text + length) % sizeof chunk; /* never past a page */
        if (!read_memory(chunk, text + length, size))
            return length + 1;
        const char *end = memchr(chunk, 0, size);
        if (end)
            return length + (uint64_t)(end - chunk) + 1;
        length += size;
    }
    return MAX_TEXT;
}

static bool is_digested(const struct piece *piece)
{
    bool is_small = piece->role >= ROLE_TEXT && piece->role != ROLE_IMAGE;
    uint64_t kept = trace->options & OPTION_PAYLOAD ? KEPT_PAYLOAD : is_small ? 2 * MAX_TEXT : KEPT_BYTES;
    return piece->length > kept;
}

static uint64_t stored_size(const struct piece *piece)
{
    return piece->role == ROLE_STRING ? KEPT_STRING : is_digested(piece) ? 16 : piece->length;
}

void capture_add(struct capture *plan, struct piece piece)
{
    uint64_t size = sizeof(struct blob) + padded(stored_size(&piece));
    bool is_output = piece.role == ROLE_OUT || piece.role == ROLE_STRING;
    if (!is_output && plan->inputs < MAX_PIECES) {
        plan->input[plan->inputs++] = piece;
        plan->input_size += size;
    }
    if ((is_output || piece.role == ROLE_INOUT) && plan->outputs < MAX_PIECES) {
        plan->output[plan->outputs++] = piece;
        plan->output_size += size;
    }
}

/* The number in another argument, or in another field of the struct, that a pointer's length goes by. */
static uint64_t counter_of(const struct pointee *pointee, const uint64_t *words)
{
    uint64_t number = 0;
    if (pointee->part)
        read_memory(&number, (const char *)words[pointee->word] + pointee->count_offset, pointee->count_size);
    else if (pointee->count_is_pointer)
        read_memory(&number, (const void *)words[pointee->count_word], pointee->count_size);
    else
        memcpy(&number, &words[pointee->count_word], pointee->count_size);
    return number;
}

static uint64_t kernel_of(const struct pointee *pointee, const uint64_t *words)
{
    uint64_t kernel = counter_of(pointee, words);
    if (!kernel && pointee->kernel_offset)
        read_memory(&kernel, (const char *)words[pointee->word] + pointee->kernel_offset, sizeof kernel);
    return kernel;
}

uint64_t capture_length(const struct pointee *pointee, const uint64_t *words)
{
    uint64_t number = pointee->count_size ? counter_of(pointee, words) : 0;
    if (pointee->sizes) {
        for (const uint32_t *pair = table_at(table, pointee->sizes); pair[1]; pair += 2)
            if (pair[0] == number)
                return pointee->element * pair[1];
        number = 0;
    }
    int64_t count = (int64_t)(number >> 44 ? (uint64_t)1 << 44 : number) + pointee->count;
    return count > 0 ? pointee->element * (uint64_t)count : 0;
}

static const void *address_of(const struct pointee *pointee, const uint64_t *words)
{
    const char *argument = (const char *)words[pointee->word];
    const void *field = NULL;
    uint32_t tag = 0;
    if (!pointee->part || !argument)
        return argument;
    if (pointee->has_tag && (!read_memory(&tag, argument + pointee->tag_offset, sizeof tag) || tag != pointee->tag))
        return NULL;
    return read_memory(&field, argument + pointee->offset, sizeof field) ? field : NULL;
}

/* `extra` is a list of keys and values: 1 for the buffer of parameters, 2 for a pointer to its size. */
static void find_extra(struct piece *piece)
{
    const uint64_t *list = piece->address;
    uint64_t key, value;
    piece->length = 0;
    for (unsigned at = 0; at < 8 && read_memory(&key, list + at, 8) && key; at += 2) {
        if (!read_memory(&value, list + at + 1, 8))
            break;
        if (key == 1)
            piece->address = (const void *)value;
        else if (key == 2)
            read_memory(&piece->length, (const void *)value, 8);
    }
}

void capture_plan(struct capture *plan, const struct entry *entry, const uint64_t *words, bool below)
{
    plan->inputs = plan->outputs = 0;
    plan->input_size = plan->output_size = 0;
    bool payload = trace->options & OPTION_PAYLOAD;
    if (payload && below) /* only the program's side is recorded and compared */
        return;
    if (payload && trace->options & OPTION_RECORDING && entry->library == DRIVER && entry->function_word != NO_WORD)
        parameters_of(words[entry->function_word], true);
    const struct pointee *pointee = (const struct pointee *)table_at(table, table->pointees) + entry->first_pointee;
    for (unsigned left = entry->pointees; left; left--, pointee++) {
        struct piece piece = {pointee->word, pointee->part, pointee->role, address_of(pointee, words), 0, NULL};
        if (!piece.address || (trace->options & OPTION_SHALLOW && piece.role != ROLE_TEXT) ||
            (payload && piece.role == ROLE_STRING)) /* it is read with no care there, and a failed call leaves rubbish */
            continue;
        if (piece.role <= ROLE_INOUT) {
            piece.length = capture_length(pointee, words);
        } else if (piece.role == ROLE_TEXT) {
            piece.length = text_length(piece.address);
        } else if (piece.role == ROLE_IMAGE) {
            piece.length = payload ? image_size(&piece.address) : 16;
        } else if (piece.role == ROLE_EXTRA) {
            find_extra(&piece);
        } else if (piece.role == ROLE_ARGUMENTS) {
            piece.parameters = parameters_of(kernel_of(pointee, words), trace->options & OPTION_RECORDING && !below);
            if (!piece.parameters)
                continue;
            piece.length = sizeof *piece.parameters + 4 * piece.parameters->count + piece.parameters->size;
        }
        capture_add(plan, piece);
    }
    if (payload)
        payload_plan(plan, entry, words);
}

/* A call that is given time to move gigabytes may come in thousands of pieces, so their bytes are left alone. */
static bool store_digest(uint64_t *to, const struct piece *piece)
{
    enum { AT_ONCE = 8 };
    unsigned char chunk[4096];
    uint64_t left = piece->length > HASHED_BYTES || trace->arm.patience ? 0 : piece->length, hash = 0;
    to[0] = piece->length;
    while (left) { /* from the end, by Horner's rule */
        uint64_t size = left < sizeof chunk ? left : sizeof chunk;
        left -= size;
        if (!read_memory(chunk, (const char *)piece->address + left, size))
            return false;
        for (; size % AT_ONCE; size--)
            hash = hash * DIGEST_BASE + chunk[size - 1];
        for (; size; size -= AT_ONCE) { /* these products do not wait for one another */
            uint64_t sum = 0, power = 1;
#pragma GCC unroll 8
            for (unsigned at = 0; at < AT_ONCE; at++, power *= DIGEST_BASE)
                sum += chunk[size - AT_ONCE + at] * power;
            hash = hash * power + sum;
        }
    }
    to[1] = hash;
    return true;
}

/* The start of the string whose address an output holds. A null one leaves only zeroes, as an empty one does. */
static bool store_string(char *to, const struct piece *piece)
{
    const char *text;
    if (!read_memory(&text, piece->address, sizeof text))
        return false;
    uint64_t length = text ? text_length(text) : 0;
    return !length || read_memory(to, text, length < KEPT_STRING ? length : KEPT_STRING);
}

/* The layout, then the parameters as the kernel will find them. */
static bool store_arguments(char *to, const struct piece *piece)
{
    const struct parameters *parameters = piece->parameters;
    uint64_t head = piece->length - parameters->size;
    memcpy(to, parameters, head);
    for (unsigned index = 0; index < parameters->count; index++) {
        const void *argument;
        if (!read_memory(&argument, (const void *const *)piece->address + index, sizeof argument) ||
            !read_memory(to + head + parameters->each[index].offset, argument, parameters->each[index].size))
            return false;
    }
    return true;
}

void capture_store(char *to, const struct piece *piece, unsigned count)
{
    for (; count; count--, piece++) {
        struct blob *blob = (struct blob *)to;
        bool digested = is_digested(piece);
        bool read = piece->role == ROLE_STRING ? store_string((char *)(blob + 1), piece)
                    : digested                 ? store_digest((uint64_t *)(blob + 1), piece)
                    : piece->parameters        ? store_arguments((char *)(blob + 1), piece)
                                               : read_memory(blob + 1, piece->address, piece->length);
        enum blob_state state = !read ? BLOB_UNREADABLE : digested ? BLOB_DIGEST : BLOB_BYTES;
        *blob = (struct blob){piece->word, piece->part, state, 0, (uint32_t)stored_size(piece)};
        to += sizeof *blob + padded(blob->size);
    }
}
