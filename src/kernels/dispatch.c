#include "base/text.h"
#include "kernels/kernels.h"

#include <pthread.h>
#include <stdlib.h>

extern const Kernels kernels_portable, kernels_avx2, kernels_avx512;

const Kernels *kernels_available(int position) {
    if (position == 0) return &kernels_portable;
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    if (position == 1 && has_avx2) return &kernels_avx2;
    if (position == 2 && has_avx2 && has_avx512) return &kernels_avx512;
#endif
    return NULL;
}

static const Kernels *chosen;

static void choose(void) {
    const char *wanted = getenv("PLANTED_KERNELS");
    for (int i = 0; kernels_available(i); i++) {
        chosen = kernels_available(i);
        if (text_is(wanted, chosen->name)) break;
    }
}

const Kernels *kernels(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return chosen;
}

const char *planted_kernels(void) {
    return kernels()->name;
}
