/* Each row has its own precision, from the part of the spike that it observes, and each column its
 * own, from the rows that observe it. The operator M knows only their averages, which is a loss
 * where cells are missing in runs. A denoiser needs even noise, so it works on columns that are
 * scaled by their precisions. A first stage of rounds finds those. */
#include "spike/solvers/amp_missing.h"

#include "linalg/vectors.h"
#include "spike/data/visit.h"
#include "spike/solvers/posterior.h"

/* A column that the strongest rows happen to lack would be magnified without bound. Its precision
 * is therefore at least this share of what cells missing at random would leave, which at most
 * doubles its noise. */
static const double precision_share_min = 0.25;

/* All in units of an observed cell's noise. */
typedef struct {
    Observation *observation;
    float *to_cells; /* takes a standardised row to those units */
    float *mean, *variances;
    float *strengths; /* of this process's rows, from the round before */
    double mean_energy, total_variance;
    double *sums;
    float *scales, *f; /* the denoiser sees the signal times the scales */
} Messages;

/* The sums over rows, for each column and then in total. The LACKED sums are over the rows that
 * miss the column, and are subtracted from the totals. */
enum { PRODUCTS, LACKED_PRECISION, LACKED_ONSAGER, COLUMN_SUMS };
enum { PRECISION, ONSAGER, TOTALS };

static void pass_tile(const void *context, const Tile *tile) {
    const Messages *m = context;
    const MissingCells *missing = &tile->data->missing;
    const int64_t n = m->observation->length;
    double *totals = tile->sums + COLUMN_SUMS * n;
    for (int64_t i = 0, row = tile->first; i < tile->count; i++, row++) {
        const double root_weight = sqrt(data_weight(tile->data, row));
        const int32_t *first = missing->columns + missing->starts[row],
                      *end = missing->columns + missing->starts[row + 1];
        float *cells = tile->rows + i * n;
        double energy = m->mean_energy, variance = m->total_variance;
        if (root_weight == 0) continue;
        tile_set_missing(tile, i, 0, cells);
        times_f32(cells, cells, m->to_cells, n);
        for (const int32_t *j = first; j < end; j++) {
            energy -= square(m->mean[*j]);
            variance -= m->variances[*j];
        }
        const double strength_variance = 1 / (1 + fmax(0, energy)),
                     strength = strength_variance * (root_weight * dot_f32(cells, m->mean, n) -
                                                     variance * m->strengths[row]);
        m->strengths[row] = (float)strength;
        for (int64_t j = 0; j < n; j++)
            tile->sums[PRODUCTS * n + j] += strength * root_weight * cells[j];
        for (const int32_t *j = first; j < end; j++) {
            tile->sums[LACKED_PRECISION * n + *j] += square(strength);
            tile->sums[LACKED_ONSAGER * n + *j] += strength_variance;
        }
        totals[PRECISION] += square(strength);
        totals[ONSAGER] += strength_variance;
    }
}

static double column_precision(const Messages *m, int64_t j) {
    const int64_t n = m->observation->length;
    const double all = m->sums[COLUMN_SUMS * n + PRECISION];
    return fmax(all - m->sums[LACKED_PRECISION * n + j],
                precision_share_min * all * m->observation->samples.sets[DATA].presence[j]);
}

static planted_status run_round(Messages *m, PosteriorAverage *average) {
    Observation *o = m->observation;
    DataMatrix *data = &o->samples.sets[DATA];
    const int64_t n = o->length, size = COLUMN_SUMS * n + TOTALS;
    m->mean_energy = dot_f32(m->mean, m->mean, n);
    m->total_variance = dot_f32(m->variances, o->samples.active, n);
    TRY(data_visit(o->job, data, &(Visitor){pass_tile, m, .sum_count = size}, ZERO(m->sums, size)));
    const double *totals = m->sums + COLUMN_SUMS * n,
                 centring = o->freedom / (double)data->kept_rows, root = sqrt(totals[PRECISION]);
    if (!(root > 0))
        return BAD_DATA(o->job->error, "the prior gives no usable signal for these data");
    for (int64_t j = 0; j < n; j++) {
        const double onsager =
            centring * (totals[ONSAGER] - m->sums[LACKED_ONSAGER * n + j]) * m->mean[j];
        m->f[j] = m->scales[j] > 0
                      ? (float)(root * m->scales[j] * (m->sums[PRODUCTS * n + j] - onsager) /
                                column_precision(m, j))
                      : 0;
    }
    TRY(posterior_step(average, m->f, 1));
    for (int64_t j = 0; j < n; j++) {
        const double back = m->scales[j] > 0 ? 1 / (root * m->scales[j]) : 0;
        m->mean[j] = (float)(back * average->size * average->latest.mean[j]);
        m->variances[j] = (float)(square(back) * average->latest.variances[j]);
    }
    return PLANTED_OK;
}

/* What missing cells do to a spike's column in the operator M. */
static float observed_scale(const Observation *o, int64_t j) {
    const DataMatrix *data = &o->samples.sets[DATA];
    return data->missing.imputed ? 1 : (float)sqrt(data->presence[j]);
}

/* From the denoiser's coordinates to the observation's. */
static void rescale_solution(const Messages *m, Solution *s) {
    const int64_t n = m->observation->length;
    double before = 0, after = 0;
    for (int64_t j = 0; j < n; j++) {
        const float ratio = m->scales[j] > 0 ? observed_scale(m->observation, j) / m->scales[j] : 0;
        before += s->error_shares[j];
        after += s->error_shares[j] *= ratio * ratio;
        s->direction[j] *= ratio;
        s->described[j] *= ratio;
    }
    const double error =
        (1 / square(s->cosine) - 1) * after / before / square(normalise_f32(s->direction, n));
    normalise_f32(s->described, n);
    s->cosine = 1 / sqrt(1 + error);
}

planted_status pass_messages_with_mask(const Problem *problem, const float *start, double spike,
                                       int64_t rounds, Solution *solution) {
    Observation *o = problem->observation;
    Arena *arena = o->job->scratch;
    const DataMatrix *data = &o->samples.sets[DATA];
    const int64_t n = o->length, first_rounds = divide_up(rounds, 2);
    Messages m = {o,
                  NEW(arena, float, n),
                  NEW(arena, float, n),
                  NEW(arena, float, n),
                  NEW(arena, float, data->matrix.rows),
                  .sums = NEW(arena, double, COLUMN_SUMS *n + TOTALS),
                  .scales = NEW(arena, float, n),
                  .f = NEW(arena, float, n)};
    const Whitener scaled = {n, 1, .taps = NEW(arena, float, n)};
    Solution first = {.direction = NEW(arena, float, n)};
    PosteriorAverage average;
    TRY(posterior_begin(problem, first_rounds, &first, &average));
    for (int64_t j = 0; j < n; j++) {
        if (!column_is_active(o, j)) continue;
        m.scales[j] = observed_scale(o, j);
        m.to_cells[j] = (float)(set_scale(&o->samples, DATA) / o->noise) *
                        (float)whitener_diagonal(&o->noise_model.whitener, j) * m.scales[j];
        m.mean[j] = (float)(sqrt(spike) / o->noise) * start[j] / m.scales[j];
    }
    for (int64_t round = 0; round < first_rounds; round++)
        TRY(run_round(&m, &average));

    for (int64_t j = 0; j < n; j++) {
        if (!column_is_active(o, j)) continue;
        m.scales[j] = (float)sqrt(column_precision(&m, j) / m.sums[COLUMN_SUMS * n + PRECISION]);
        scaled.taps[j] = m.to_cells[j] * m.scales[j];
    }
    Problem second = *problem;
    second.bank = &(Bank){0};
    TRY(bank_draw(o->job, problem->prior, &scaled, posterior_bank_size(problem->prior),
                  second.bank));
    TRY(posterior_begin(&second, rounds, solution, &average));
    for (int64_t round = 0; round < rounds; round++)
        TRY(run_round(&m, &average));
    posterior_finish(&average);
    solution->used_mask = true;
    rescale_solution(&m, solution);
    return PLANTED_OK;
}
