/* A library that needs a function from elsewhere as soon as it is loaded. */
void NEEDED(void);
void (*volatile needed)(void) = NEEDED;
