/* What the C tests share. */
#ifndef PLANTED_TESTS_CHECKS_H
#define PLANTED_TESTS_CHECKS_H

#include "base/arena.h"
#include "base/numbers.h"
#include "planted/planted.h"
#include "random/rng.h"

#include <setjmp.h>

#include <cmocka.h>

static Arena memory;
static planted_error error;

#define assert_close(got, wanted, tolerance) check_close(got, wanted, tolerance, __FILE__, __LINE__)

static inline void check_close(double got, double wanted, double tolerance, const char *file,
                               int line) {
    if (!(fabs(got - wanted) <= tolerance))
        fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, got, tolerance, wanted);
}

#define assert_ok(call) check_ok(call, __FILE__, __LINE__)

static inline void check_ok(planted_status status, const char *file, int line) {
    if (status != PLANTED_OK) fail_msg("%s:%d: %s", file, line, error.message);
}

#define TEST(name) static void name(void **state __attribute__((unused)))

#define RUN_TESTS(...)                                            \
    int main(void) {                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};          \
        int failures = cmocka_run_group_tests(tests, NULL, NULL); \
        arena_release(&memory);                                   \
        return failures;                                          \
    }
#define CASE cmocka_unit_test

/* Runs the next statement with `kernel` set to each instruction set that this processor has. */
#define FOR_EACH_KERNEL \
    for (const Kernels *kernel = kernels_available(0); kernel; kernel = kernel_after(kernel))

static inline const Kernels *kernel_after(const Kernels *kernel) {
    int position = 0;
    while (kernels_available(position++) != kernel)
        continue;
    return kernels_available(position);
}

/* Fresh standard normals at each call, from the scalar generator, and the same in every run. */
static inline float *normals(int64_t count) {
    static uint64_t calls;
    Rng rng = rng_open((RngKey){99, PURPOSE_NOISE, calls++});
    float *values = NEW(&memory, float, count);
    for (int64_t i = 0; i < count; i++)
        values[i] = (float)rng_normal(&rng);
    return values;
}

static inline double plain_dot(const float *a, const float *b, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* Sets pairs of name and value, up to a NULL. */
static inline planted_options *with(planted_options *options, const char *const *pairs) {
    for (; *pairs; pairs += 2)
        assert_ok(planted_options_set(options, pairs[0], pairs[1], &error));
    return options;
}
#define WITH(options, ...) with(options, (const char *const[]){__VA_ARGS__, NULL})

#endif
