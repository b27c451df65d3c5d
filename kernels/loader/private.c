/* A plug-in that is opened privately. It has names that look like the driver's. */
#include <dlfcn.h>

const char *private_name(void)
{
    return "private";
}

const char *cudnnProbeName(void) __attribute__((alias("private_name")));
const char *curl_probe_name(void) __attribute__((alias("private_name")));

void *find_own(void)
{
    void *volatile found = dlsym(RTLD_DEFAULT, "private_name"); /* volatile: a tail call would change the caller */
    return found;
}
