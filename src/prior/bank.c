#include "prior/bank.h"

#include "linalg/vectors.h"
#include "prior/generator.h"

enum { BANK_FLOATS = 1 << 23 /* 32 MiB */, COUNT_MIN = 64 };

/* The signals' gain less their misfit's is a difference of estimates. This keeps it positive. */
static const double described_share_min = 0.01;

static bool is_zero(const Bank *bank, int64_t signal) {
    const float *unit = bank->units + signal * bank->length;
    return dot_f32(unit, unit, bank->length) == 0;
}

/* A narrow ReLU network gives zero on a whole cone of latents. No signal is zero, so the other
 * draws take those places in turn. */
static void replace_zeros(Bank *bank) {
    const int64_t n = bank->length, dim = bank->prior->latent_dim;
    for (int64_t j = 0, donor = 0; j < bank->count; j++) {
        if (!is_zero(bank, j)) continue;
        while (is_zero(bank, donor))
            donor = (donor + 1) % bank->count;
        COPY(bank->units + j * n, bank->units + donor * n, n);
        if (bank->latents) COPY(bank->latents + j * dim, bank->latents + donor * dim, dim);
        donor = (donor + 1) % bank->count;
    }
}

planted_status bank_draw(const Job *job, const planted_prior *prior, const Whitener *whitener,
                         int64_t wanted, Bank *bank) {
    const int64_t n = prior->length, count = smaller(wanted, larger(COUNT_MIN, BANK_FLOATS / n));
    const RngKey key = {job->seed, PURPOSE_BANK, 0};
    *bank = (Bank){prior,
                   whitener,
                   count,
                   n,
                   .units = NEW(job->scratch, float, count *n),
                   .mean = NEW(job->scratch, float, n)};
    if (prior->kind != PRIOR_MIXTURE)
        bank->latents = NEW(job->scratch, float, count * prior->latent_dim);
    float *raw = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    if (bank->latents) {
        draw_normals(key, bank->latents, count * prior->latent_dim);
        TRY(generate(prior, bank->latents, count, bank->units, job->threads, job->scratch,
                     job->error));
    } else {
        mixture_draw(&prior->mixture, key, count, bank->units);
    }
    for (int64_t j = 0; j < n; j++)
        bank->live += !whitener || whitener_diagonal(whitener, j) > 0;
    double signal_gain = 0;
    for (float *unit = bank->units; unit < bank->units + count * n; unit += n) {
        if (whitener) whiten(whitener, COPY(raw, unit, n), unit);
        const double norm = normalise_f32(unit, n);
        if (whitener && norm > 0)
            signal_gain += square(norm) / dot_f32(raw, raw, n) / (double)count;
        add_scaled_f32(bank->mean, 1, unit, n);
    }
    bank->misfit_gain = 1;
    if (whitener && !whitener_is_diagonal(whitener)) {
        const double gain = whitener_mean_gain(whitener),
                     drawn = bank->latents ? 0 : prior_misfit(prior);
        /* A mixture's draws hold its misfit already. */
        bank->misfit_gain = gain * (1 - drawn) /
                            fmax(signal_gain - drawn * gain, described_share_min * signal_gain);
    }
    double size = normalise_f32(bank->mean, n);
    if (!isfinite(size)) return BAD_DATA(job->error, "the prior's output is NaN or overflows");
    if (size == 0) return BAD_DATA(job->error, "the prior's output is zero wherever the data vary");
    replace_zeros(bank);
    return PLANTED_OK;
}
