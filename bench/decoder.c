/* Usage: bench_decoder MODEL. Times a batch of 8 through a decoder, forward and with its gradient.
 * Prints the best seconds of each as JSON. */
#include "base/numbers.h"
#include "prior/generator.h"
#include "random/rng.h"

#include <omp.h>
#include <stdio.h>

enum { BATCH = 8 };

int main(int count, char **words) {
    planted_prior *prior = NULL;
    if (count != 2 || planted_prior_load(words[1], NULL, &prior, NULL) != PLANTED_OK) return 1;
    Arena arena = {0};
    const int64_t inputs = BATCH * prior->latent_dim, size = BATCH * prior->length;
    float *latents = NEW(&arena, float, inputs), *gradients = NEW(&arena, float, inputs);
    float *outputs = NEW(&arena, float, size), *cotangents = NEW(&arena, float, size);
    Generator *generator = generator_create(&arena, prior, NULL, BATCH, NULL);
    if (!generator) return 1;
    draw_normals((RngKey){0, PURPOSE_LATENTS, 0}, latents, inputs);
    draw_normals((RngKey){0, PURPOSE_NOISE, 0}, cotangents, size);
    double best[] = {INFINITY, INFINITY};
    for (int with_gradient = 0; with_gradient < 2; with_gradient++)
        for (double end = omp_get_wtime() + 1; omp_get_wtime() < end;) {
            const double start = omp_get_wtime();
            generator_forward(generator, latents, BATCH, outputs);
            if (with_gradient) generator_backward(generator, cotangents, gradients);
            best[with_gradient] = fmin(best[with_gradient], omp_get_wtime() - start);
        }
    printf("{\"forward\": %g, \"gradient\": %g}\n", best[0], best[1]);
    arena_release(&arena);
    planted_prior_free(prior);
    return 0;
}
