/* The library that libfirst.so depends on, and so the next one in its search order. */
const char *library_name(void)
{
    return "second";
}

const char *cudnnProbeName(void) __attribute__((alias("library_name")));
const char *cublasProbeName(void) __attribute__((alias("library_name")));
const char *curl_probe_name(void) __attribute__((alias("library_name")));
