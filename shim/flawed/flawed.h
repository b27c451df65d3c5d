/* A flawed hook is the generated hook with one function replaced. */
#pragma once
#include <dlfcn.h>
#include <string.h>

#include "hook.h"
#include "signatures.h"

/* Takes a wrapper out of the library's exports. */
#define UNEXPORT(name) __asm__(".hidden " #name)

/* Whether this is the address of the driver's function of this name. */
#define IS_REAL(address, name) ((address) && (address) == hook_named(#name)->real)

/* A function of the driver's that the hook does not wrap. */
#define DRIVER(name) ((__typeof__(&name))hook_next_dlsym()(dlopen("libcuda.so.1", RTLD_LAZY), #name))
