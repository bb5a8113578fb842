#include "kernels/entries.h"
#include "kernels/link_lanes.h"

void KERNEL(link_values)(const LinkProgram *link, const float *in, float *out, int64_t n) {
    EACH_VECTOR(
        n, store_some(out + at, link_lanes(link, load_some(in + at, some), false).value, some));
}
