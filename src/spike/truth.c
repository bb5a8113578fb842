#include "spike/truth.h"

#include "base/matrix.h"
#include "linalg/assignment.h"
#include "spike/schemas.h"

/* A direction that the earlier ones span leaves only rounding error, below this norm. */
static const double remainder_min = 1e-10;

/* Dividing by the largest entry first keeps the squares from overflowing. */
planted_status read_directions(const Job *job, const planted_matrix *matrix, Directions *d) {
    const int64_t n = matrix->columns;
    *d = (Directions){(int)matrix->rows, n, NEW(job->scratch, double, matrix->rows *n)};
    TRY(job_memory(job));
    for (int i = 0; i < d->count; i++) {
        double *row = d->rows + i * n, largest = 0;
        matrix_read_row(matrix, i, row);
        for (int64_t j = 0; j < n; j++)
            largest = fmax(largest, fabs(row[j]));
        if (largest > 0) rescale(row, 1 / largest, n);
        normalise(row, n);
    }
    return PLANTED_OK;
}

planted_status read_truth(const Job *job, int64_t length, Directions *truth) {
    const planted_matrix *given = spike_options(job->options)->truth;
    *truth = (Directions){0};
    if (!given) return PLANTED_OK;
    planted_matrix rows = *given;
    if (given->columns != length || given->rows == 1)
        TRY(matrix_as_row(given, "the truth", &rows, job->error));
    TRY(matrix_check_finite(&rows, "the truth", job->error));
    if (rows.columns != length)
        return BAD_DATA(job->error,
                        "the truth has %" PRId64 " numbers, but the data have %" PRId64 " columns",
                        rows.columns, length);
    if (rows.rows > COMPONENTS_MAX)
        return BAD_DATA(job->error, "the truth has %" PRId64 " spikes, and the limit is %d",
                        rows.rows, COMPONENTS_MAX);
    return read_directions(job, &rows, truth);
}

planted_status estimates_in(const Job *job, const planted_result *result, Directions *estimates) {
    planted_matrix matrix = matrix_in(result, &spike_keys.estimates);
    if (matrix.rows == 0) matrix = planted_result_matrix(result, spike_keys.estimate.info.name);
    return read_directions(job, &matrix, estimates);
}

static planted_status score_span(const Job *job, const Directions *estimates,
                                 const Directions *truth, double *cosine) {
    const int64_t n = truth->length;
    double *basis = CLONE(job->scratch, double, estimates->rows, estimates->count *n),
           squares[COMPONENTS_MAX] = {0};
    TRY(job_memory(job));
    for (double *row = basis; row < basis + estimates->count * n; row += n) {
        for (const double *earlier = basis; earlier < row; earlier += n)
            add_scaled(row, -dot(row, earlier, n), earlier, n);
        if (normalise(row, n) < remainder_min) ZERO(row, n);
        for (int i = 0; i < truth->count; i++)
            squares[i] += square(dot(row, truth->rows + i * n, n));
    }
    for (int i = 0; i < truth->count; i++)
        *cosine += sqrt(squares[i]) / truth->count;
    return PLANTED_OK;
}

planted_status score_estimates(const Job *job, const Directions *estimates, const Directions *truth,
                               Score *score) {
    const int64_t n = truth->length;
    const int size = (int)larger(estimates->count, truth->count);
    double *cosines = NEW(job->scratch, double, size *size);
    int partners[COMPONENTS_MAX];
    TRY(job_memory(job));
    for (int i = 0; i < estimates->count; i++)
        for (int j = 0; j < truth->count; j++)
            cosines[i * size + j] = fabs(dot(estimates->rows + i * n, truth->rows + j * n, n));
    TRY(best_assignment(cosines, size, partners, job->scratch, job->error));
    *score = (Score){.mean_cosine = 0};
    for (int i = 0; i < estimates->count; i++) {
        const bool is_matched = partners[i] < truth->count;
        score->cosines[i] = is_matched ? cosines[i * size + partners[i]] : NAN;
        score->matches[i] = is_matched ? partners[i] + 1 : 0;
        score->mean_cosine +=
            cosines[i * size + partners[i]] / (double)smaller(estimates->count, truth->count);
    }
    return score_span(job, estimates, truth, &score->span_cosine);
}
