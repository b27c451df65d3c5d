/* The libraries that are linked to the driver, one for each kind of binding (see probe/links.S.j2).
 * Each is an array of jumps, in the order of the table's entries, and is absent unless it was loaded. */
#pragma once

enum { LINK_SIZE = 16 };
extern char cuconform_lazy[] __attribute__((weak));
extern char cuconform_now[] __attribute__((weak));
extern char cuconform_noplt[] __attribute__((weak));
