/* A library whose name begins like the driver's and the runtime's. */
const char *library_name(void)
{
    return "cudart_namesake";
}
