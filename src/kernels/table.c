#include "kernels/entries.h"
#include "kernels/simd.h"

#define KERNEL_FIELD(name) .name = KERNEL(name),

const Kernels KERNEL(kernels) = {.name = SIMD_NAME, .lanes = LANES, KERNEL_LIST(KERNEL_FIELD)};
