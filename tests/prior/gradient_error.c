/* Usage: gradient_error PRIOR. Prints how far the prior's vector-Jacobian products are from finite
 * differences, relative to their size: for G and for G/|G|, on the sparse and the batched paths. */
#include "base/numbers.h"
#include "linalg/vectors.h"
#include "prior/generator.h"
#include "random/rng.h"

#include <stdio.h>

enum { BATCH_MAX = 5, ATTEMPTS = 3 };

static double error_at(Arena *arena, const planted_prior *prior, int64_t batch, bool unit,
                       uint64_t seed) {
    const int64_t k = prior->latent_dim, n = prior->length;
    const double nudge = 2e-3;
    float *taps = NEW(arena, float, 2 * n), *x = NEW(arena, float, batch *k),
          *gradients = NEW(arena, float, batch *k);
    float *out = NEW(arena, float, batch *n), *cotangents = NEW(arena, float, batch *n);
    draw_normals((RngKey){seed, PURPOSE_WEIGHTS, 0}, taps, 2 * n);
    draw_normals((RngKey){seed, PURPOSE_LATENTS, 0}, x, batch * k);
    draw_normals((RngKey){seed, PURPOSE_NOISE, 0}, cotangents, batch * n);
    const Whitener whitener = {n, 2, {0, 1}, .taps = taps};
    Generator *generator = generator_create(arena, prior, &whitener, batch, NULL);
    planted_status (*forward)(Generator *, const float *, int64_t, float *) =
        unit ? generator_unit_forward : generator_forward;
    forward(generator, x, batch, out);
    if (unit)
        generator_unit_backward(generator, out, CLONE(arena, float, cotangents, batch *n),
                                gradients);
    else
        generator_backward(generator, cotangents, gradients);

    double miss = 0, size = 0;
    for (int64_t i = (batch - 1) * k; i < batch * k; i++) {
        double difference = 0;
        const float middle = x[i];
        for (int side = -1; side <= 1; side += 2) {
            x[i] = middle + (float)(side * nudge);
            forward(generator, x + (batch - 1) * k, 1, out);
            for (int64_t j = 0; j < n; j++)
                difference += side * (double)out[j] * cotangents[(batch - 1) * n + j] / (2 * nudge);
        }
        x[i] = middle;
        miss += square(difference - gradients[i]);
        size += square(difference);
    }
    return sqrt(miss / size);
}

int main(int count, char **words) {
    planted_prior *prior = NULL;
    if (count != 2 || planted_prior_load(words[1], NULL, &prior, NULL) != PLANTED_OK) return 1;
    Arena arena = {0};
    for (int variant = 0; variant < 4; variant++) {
        double least = INFINITY; /* a difference that straddles a kink is itself wrong */
        for (uint64_t seed = 0; seed < ATTEMPTS; seed++)
            least = fmin(least,
                         error_at(&arena, prior, variant % 2 ? BATCH_MAX : 1, variant >= 2, seed));
        printf("%g\n", least);
    }
    arena_release(&arena);
    planted_prior_free(prior);
    return 0;
}
