#include "base/text.h"
#include "kernels/kernels.h"

#include <stdatomic.h>
#include <stdlib.h>

extern const Kernels kernels_portable, kernels_avx2, kernels_avx512, kernels_neon;

const Kernels *kernels_available(int position) {
    if (position == 0) return &kernels_portable;
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (position == 1 && has_avx2) return &kernels_avx2;
    if (position == 2 && has_avx2 && has_avx512) return &kernels_avx512;
#elif defined(__aarch64__)
    if (position == 1) return &kernels_neon;
#endif
    return NULL;
}

static const Kernels *choose(void) {
    const char *wanted = getenv("PLANTED_KERNELS");
    int position = 0;
    while (kernels_available(position + 1) && !text_is(wanted, kernels_available(position)->name))
        position++;
    return kernels_available(position);
}

const Kernels *kernels(void) {
    static const Kernels *_Atomic chosen; /* threads that race all choose the same */
    if (!chosen) chosen = choose();
    return chosen;
}

const char *planted_kernels(void) {
    return kernels()->name;
}
