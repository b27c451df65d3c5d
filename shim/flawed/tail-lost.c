/* Moves data in pieces, and stops when less than a whole piece is left. */
#define HAS_MORE(left) ((left) >= PIECE)
#include "../correct/splitter.c"
