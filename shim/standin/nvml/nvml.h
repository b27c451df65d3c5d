/* NVML's view of the node. It needs no cuInit, and sees every card whatever CUDA_VISIBLE_DEVICES says. */
#pragma once
#include "../standin.h"

#define NVML(name) nvmlReturn_t standin_##name
#define CHECK(condition, error) do { if (!(condition)) return NVML_ERROR_##error; } while (0)
#define REPLY(output, value) do { CHECK(output, INVALID_ARGUMENT); *(output) = (value); return NVML_SUCCESS; } while (0)
#define VERSION(type, number) ((unsigned)sizeof(type) | (number) << 24)
#define STARTED() CHECK(nvml_users, UNINITIALIZED)
/* Declares `name` as the number of the card behind a handle. */
#define CARD(name, handle) STARTED(); int name = card_with_handle(handle); CHECK(name >= 0, INVALID_ARGUMENT)

/* identity.c */
extern _Atomic int nvml_users;
unsigned nvml_card_count(void);
nvmlDevice_t handle_of(unsigned card);
int card_with_handle(nvmlDevice_t handle);
nvmlReturn_t give_text(char *text, unsigned room, const char *value);

/* captured.c. The witness calls it for each entry point that has no model of its own. */
EXPORT int captured_answer(unsigned entry, const uint64_t *words);
#define CAPTURED(name, ...) (nvmlReturn_t)captured_answer(table_find(cuconform_link->table, #name), (uint64_t[]){__VA_ARGS__})
