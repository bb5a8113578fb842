#include "regression/priors/gaussians.h"

#include "prior/span.h"
#include "special/frequencies.h"

/* Budgets: a decoder's draws, and the cosines of a spectrum, which are fewer for a large shape.
 * The floor stands in for the other cosines. */
enum { DRAWS = 4096, COSINES_MAX = 400, COSINE_CELLS_MAX = 1 << 22, SPECTRA_MAX = 8 };

/* So much of a spectrum's energy is white at least, which lets many rows overrule it. */
static const double white_share_min = 1e-3;

typedef struct {
    const Job *job;
    const Design *design;
    DirectionPrior *out;
} Builder;

static planted_status begin(const Design *design, const Standardised *data, int64_t count,
                            DirectionPrior *out) {
    *out = (DirectionPrior){NEW(data->dataset.job->scratch, Gaussian, count), count,
                            .width = design->width - design->linear_width,
                            data->scales + design->linear_width};
    return job_memory(data->dataset.job);
}

static void standardise_signal(const Builder *b, const float *signal, double factor, double *row) {
    const Term *terms = b->design->terms + b->design->linear_width;
    for (int64_t j = 0; j < b->out->width; j++)
        row[j] = factor * b->out->scales[j] * signal[term_place(b->design, terms + j)];
}

static planted_status add_cluster(const Builder *b, const Mixture *m, int64_t cluster) {
    const int64_t width = b->out->width;
    const double remainder = m->remainders[cluster];
    double *root = NEW(b->job->scratch, double, (1 + m->rank) * width);
    TRY(job_memory(b->job));
    standardise_signal(b, m->means + cluster * m->length, 1, root);
    for (int64_t l = 0; l < m->rank; l++)
        standardise_signal(b, mixture_factors(m, cluster).data + l * m->length,
                           sqrt(fmax(0, m->variances[cluster * m->rank + l] - remainder)),
                           root + (1 + l) * width);
    b->out->gaussians[cluster] =
        (Gaussian){root, 1 + m->rank, remainder, m->weights[cluster], true};
    return PLANTED_OK;
}

/* The whole mixture's second moment, from its draws. It serves where no cluster's mean is near. */
static planted_status add_pool(const Builder *b, const Mixture *m) {
    double *root = NEW(b->job->scratch, double, COMPARED_ROWS * b->out->width), floor = 0;
    float *draws = NEW(b->job->scratch, float, COMPARED_ROWS * m->length);
    TRY(job_memory(b->job));
    mixture_draw(m, (RngKey){b->job->seed, PURPOSE_BANK, 1}, COMPARED_ROWS, draws);
    for (int64_t i = 0; i < COMPARED_ROWS; i++)
        standardise_signal(b, draws + i * m->length, 1 / sqrt(COMPARED_ROWS),
                           root + i * b->out->width);
    for (int64_t j = 0; j < m->clusters; j++)
        floor += m->weights[j] * m->remainders[j];
    b->out->broad = m->clusters;
    b->out->gaussians[m->clusters] =
        (Gaussian){root, COMPARED_ROWS, floor, 1 / (double)m->clusters, false};
    return PLANTED_OK;
}

planted_status gaussians_of_prior(const Design *design, const Standardised *data,
                                  const planted_prior *prior, DirectionPrior *out) {
    const Builder b = {data->dataset.job, design, out};
    Bank bank = {.prior = prior};
    Mixture mixture;
    if (prior->kind != PRIOR_MIXTURE) TRY(bank_draw(b.job, prior, NULL, DRAWS, &bank));
    TRY(bank_mixture(b.job, &bank, &mixture));
    TRY(begin(design, data, mixture.clusters + 1, out));
    for (int64_t cluster = 0; cluster < mixture.clusters; cluster++)
        TRY(add_cluster(&b, &mixture, cluster));
    return add_pool(&b, &mixture);
}

static double power_at(Frequency cosine, double width) {
    return pow(1 + square(cosine.radius / width), -3);
}

static planted_status add_spectrum(const Builder *b, const Frequency *cosines, Rows waves,
                                   double width) {
    double *root = NEW(b->job->scratch, double, waves.count * b->out->width), total = 0, kept = 0;
    TRY(job_memory(b->job));
    for (int64_t i = 0; i < waves.width; i++)
        total += power_at(cosines[i], width);
    for (int64_t i = 0; i < waves.count; i++) {
        const double share = power_at(cosines[i], width) / total;
        standardise_signal(b, waves.data + i * waves.width, sqrt(share), root + i * b->out->width);
        kept += share;
    }
    b->out->gaussians[b->out->count++] = (Gaussian){
        root, waves.count, fmax(white_share_min, 1 - kept) / (double)waves.width, 1, false};
    return PLANTED_OK;
}

/* The widths double, until they pass the cosines that are compared. */
planted_status smooth_gaussians(const Design *design, const Standardised *data, const Shape *shape,
                                DirectionPrior *out) {
    const Builder b = {data->dataset.job, design, out};
    const int64_t size = shape_size(shape),
                  count = smaller(size, smaller(COSINES_MAX, COSINE_CELLS_MAX / size + 1));
    const Frequency *cosines = sort_frequencies(b.job->scratch, shape);
    float *waves = NEW(b.job->scratch, float, count *size);
    TRY(begin(design, data, SPECTRA_MAX, out));
    TRY(smoothest_directions(b.job, shape, count, waves));
    const double highest = cosines[smaller(count, COMPARED_ROWS) - 1].radius;
    for (out->count = 0; out->count < SPECTRA_MAX && ldexp(1, (int)out->count) <= fmax(1, highest);)
        TRY(add_spectrum(&b, cosines, (Rows){waves, count, size, size}, ldexp(2, (int)out->count)));
    out->broad = (out->count - 1) / 2;
    return PLANTED_OK;
}
