#include "prior/generator.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

#include <omp.h>

Generator *generator_create(Arena *arena, const planted_prior *prior, const Whitener *whitener,
                            int64_t capacity, planted_error *error) {
    Generator *generator = NEW(arena, Generator, 1);
    if (!generator) return NULL;
    *generator = (Generator){.prior = prior,
                             .whitener = whitener,
                             .error = error,
                             .norms = NEW(arena, double, capacity)};
    if (whitener) {
        generator->unwhitened = NEW(arena, float, capacity * prior->length);
        generator->row = NEW(arena, float, prior->length);
    }
    if (prior->kind == PRIOR_NETWORK)
        generator->tape = tape_create(arena, &prior->network, capacity);
    else
        generator->latents = NEW(arena, float, capacity * prior->latent_dim);
    return arena->exhausted ? NULL : generator;
}

static planted_status call_back(const Generator *generator, const float *cotangents, float *out) {
    const planted_prior *prior = generator->prior;
    if (prior->callback(prior->context, generator->latents, cotangents, generator->count, out) == 0)
        return PLANTED_OK;
    return FAIL(generator->error, PLANTED_CANCELLED, "the generator's callback asked to stop");
}

planted_status generator_forward(Generator *generator, const float *latents, int64_t count,
                                 float *outputs) {
    const planted_prior *prior = generator->prior;
    const int64_t n = prior->length;
    float *raw = generator->whitener ? generator->unwhitened : outputs;
    generator->count = count;
    if (generator->tape) {
        COPY(raw, tape_forward(generator->tape, latents, count), count * n);
    } else {
        COPY(generator->latents, latents, count * prior->latent_dim);
        TRY(call_back(generator, NULL, raw));
    }
    for (int64_t i = 0; generator->whitener && i < count; i++)
        whiten(generator->whitener, raw + i * n, outputs + i * n);
    return PLANTED_OK;
}

planted_status generator_backward(Generator *generator, const float *cotangents, float *gradients) {
    const int64_t n = generator->prior->length;
    for (int64_t i = 0; generator->whitener && i < generator->count; i++) {
        COPY(generator->row, cotangents + i * n, n);
        whiten_transposed(generator->whitener, generator->row, generator->unwhitened + i * n);
    }
    if (generator->whitener) cotangents = generator->unwhitened;
    if (!generator->tape) return call_back(generator, cotangents, gradients);
    COPY(gradients, tape_backward(generator->tape, cotangents),
         generator->count * generator->prior->latent_dim);
    return PLANTED_OK;
}

planted_status generator_unit_forward(Generator *generator, const float *latents, int64_t count,
                                      float *units) {
    const int64_t n = generator->prior->length;
    TRY(generator_forward(generator, latents, count, units));
    for (int64_t i = 0; i < count; i++)
        generator->norms[i] = normalise_f32(units + i * n, n);
    return PLANTED_OK;
}

planted_status generator_unit_backward(Generator *generator, const float *units, float *cotangents,
                                       float *gradients) {
    const int64_t n = generator->prior->length;
    for (int64_t i = 0; i < generator->count; i++) {
        float *cotangent = cotangents + i * n;
        double inverse = generator->norms[i] > 0 ? 1 / generator->norms[i] : 0;
        mix_f32(cotangent, inverse, cotangent, -inverse * dot_f32(cotangent, units + i * n, n),
                units + i * n, n);
    }
    return generator_backward(generator, cotangents, gradients);
}

planted_status generate(const planted_prior *prior, const float *latents, int64_t count,
                        float *outputs, int threads, Arena *scratch, planted_error *error) {
    const ArenaBlock *mark = scratch->newest;
    /* The batch depends on the prior alone, so rounding does not depend on the threads. A large
     * network takes fewer rows, to keep each thread's tape near 256 MB. */
    const int64_t fitting = larger(1, (1 << 26) / (1 + network_size(&prior->network))),
                  batch = smaller(smaller(count, fitting),
                                  larger(8, smaller(64, (1 << 16) / prior->length))),
                  batches = divide_up(count, batch);
    threads = prior->kind == PRIOR_CALLBACK ? 1 : (int)smaller(threads, batches);
    Generator **generators = NEW(scratch, Generator *, threads);
    for (int i = 0; generators && i < threads; i++)
        generators[i] = generator_create(scratch, prior, NULL, batch, error);
    planted_status status = arena_check(scratch, error);
#pragma omp parallel for num_threads(threads)
    for (int64_t i = 0; i < batches; i++) {
        if (status != PLANTED_OK) continue;
        int64_t first = i * batch;
        planted_status outcome =
            generator_forward(generators[omp_get_thread_num()], latents + first * prior->latent_dim,
                              smaller(batch, count - first), outputs + first * prior->length);
        if (outcome != PLANTED_OK) status = outcome; /* only a callback fails, and it runs alone */
    }
    arena_rewind(scratch, mark);
    return status;
}
