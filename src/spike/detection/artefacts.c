#include "spike/detection/artefacts.h"

#include "base/order.h"
#include "linalg/vectors.h"
#include "special/cosine.h"

const char artefact_reason[] = "a component stands out, but it is a steady oscillation or lies at "
                               "the rows' ends, as hum and a filter's ringing do";

/* Ringing falls off as the inverse of the distance from an end, so most of its energy lies in the
 * last one cell in this many. A true spike loses an eighth of its length to the two cuts. */
enum { END_SHARE = 16 };

/* A spectral line of any phase has over 0.85 of its energy within LINE_REACH cosines of its peak;
 * bench/spike_theory.py checks that. Those are a fifth of a neighbourhood, so a quantile below 0.8
 * still measures the level beside the line. */
enum { LINE_REACH = 2, NEIGHBOURHOOD_REACH = 12 };

/* The 0.683 quantile of a normal's size is its standard deviation. A line is a coefficient beyond
 * three of those, which noise of a known level gives once in 370. */
static const double one_deviation = 0.683, line_deviations = 3;

static bool is_line(const float *cosines, int64_t n, int64_t peak) {
    double sizes[2 * NEIGHBOURHOOD_REACH + 1];
    int64_t count = 0;
    for (int64_t k = larger(0, peak - NEIGHBOURHOOD_REACH);
         k <= smaller(n - 1, peak + NEIGHBOURHOOD_REACH); k++)
        sizes[count++] = fabsf(cosines[k]);
    return fabsf(cosines[peak]) > line_deviations * order_statistic(sizes, count, one_deviation);
}

static planted_status remove_lines(const Job *job, int64_t n, float *vector) {
    const Shape flat = {1, {n}};
    float *cosines = CLONE(job->scratch, float, vector, n), *kept = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    TRY(cosine_transform(&flat, TO_COSINES, cosines, 1, job->scratch, job->error));
    COPY(kept, cosines, n);
    bool found = false;
    for (int64_t peak = HALF_PERIODS_MIN; peak < n; peak++) {
        if (!is_line(cosines, n, peak)) continue;
        found = true;
        for (int64_t k = peak - LINE_REACH; k <= smaller(n - 1, peak + LINE_REACH); k++)
            kept[k] = 0;
    }
    if (!found) return PLANTED_OK;
    return cosine_transform(&flat, FROM_COSINES, COPY(vector, kept, n), 1, job->scratch,
                            job->error);
}

static void cut_edges(const NoiseModel *model, int64_t n, int64_t end, float *vector) {
    times_f32(vector, vector, model->interior, n);
    ZERO(vector, end);
    ZERO(vector + n - end, end);
}

planted_status remove_artefacts(const Samples *samples, const NoiseModel *model, float *vector) {
    const bool is_curve = shape_spatial_axes(&samples->shape).count == 1;
    const int64_t n = samples->length, end = is_curve ? n / END_SHARE : 0;
    const bool may_be_wave = is_curve && !is_local(vector, n);
    cut_edges(model, n, end, vector);
    if (may_be_wave) TRY(remove_lines(samples->job, n, vector));
    cut_edges(model, n, end, vector);
    normalise_f32(vector, n);
    return PLANTED_OK;
}
