/* A library whose destructor calls back into the program, which the loader has closed by then. */
static void (*told)(void);

void at_farewell(void (*function)(void))
{
    told = function;
}

__attribute__((destructor)) static void leave(void)
{
    told();
}
