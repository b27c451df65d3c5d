/* What a program lends to a call stays the program's, and what a hook lends to the driver lasts as long as was promised. */
#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "common.h"

static void expect_open_and_close(int descriptor)
{
    DEMAND(fcntl(descriptor, F_GETFD) >= 0, "a descriptor stays open until the program closes it", "the call has closed it");
    close(descriptor);
}

static void memory_descriptor(void)
{
    CUmemAllocationProp properties = physical_memory(CU_MEM_LOCATION_TYPE_DEVICE);
    CUmemGenericAllocationHandle made, imported;
    int descriptor = -1;
    start();
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    OK(cuMemCreate(&made, 2 * MIB, &properties, 0));
    OK(cuMemExportToShareableHandle(&descriptor, made, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
    OK(cuMemImportFromShareableHandle(&imported, (void *)(intptr_t)descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
    OK(cuMemRelease(imported));
    OK(cuMemRelease(made));
    expect_open_and_close(descriptor);
}

/* The runtime loads every image so, and a driver that loads lazily reads it at a kernel's first use. */
static void preserved_images(void)
{
    const char *images[] = {ADD_PTX, SPIN_PTX}, *names[] = {KERNEL_NAME, SPINNER_NAME};
    CUlibrary libraries[2];
    start();
    mallopt(M_PERTURB, 0xA5); /* memory that is freed changes */
    for (int index = 0; index < 2; index++)
        OK(cuLibraryLoadData(&libraries[index], images[index], NULL, NULL, 0, &(CUlibraryOption){CU_LIBRARY_BINARY_IS_PRESERVED},
                             &(void *){(void *)1}, 1));
    mallopt(M_PERTURB, 0);
    for (int index = 0; index < 2; index++) {
        CUkernel kernel;
        DEMAND(!probe_lost_images(), "an image that is loaded as preserved lasts until its library is unloaded",
               "the driver was given one that has since been freed or changed");
        OK(cuLibraryGetKernel(&kernel, libraries[index], names[index]));
        OK(cuKernelGetFunction(&(CUfunction){0}, kernel));
        OK(cuLibraryUnload(libraries[index]));
    }
}

STEPS({"memory-descriptor", memory_descriptor}, {"preserved-images", preserved_images})
