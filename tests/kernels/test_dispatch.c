/* The other kernel tests are worth only as much as the sets that they reach. */
#include "checks.h"

#include <stdlib.h>

TEST(the_processors_own_set_is_offered_and_chosen) {
    const char *best = "portable";
#if defined(__aarch64__)
    best = "neon";
#elif defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        best = __builtin_cpu_supports("avx512dq") ? "avx512" : "avx2";
#endif
    unsetenv("PLANTED_KERNELS");
    assert_string_equal(planted_kernels(), best);
}

RUN_TESTS(CASE(the_processors_own_set_is_offered_and_chosen))
