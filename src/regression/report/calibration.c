#include "regression/report/calibration.h"

#include "base/order.h"
#include "regression/schemas.h"

/* Tenths are the custom. A short table has fewer bins, each of ten rows or more. */
enum { BINS_MAX = 10, BIN_ROWS_MIN = 10 };
static const double normal_quantile = 1.96;

typedef struct {
    double weight, squared_weight, predicted, observed, squared_error;
} Bin;

/* Wilson's interval for a share. For counts it is the same score interval, with the dispersion that
 * the bin shows. */
static void find_interval(const Bin *bin, bool is_binary, double *lower, double *upper) {
    const double rows = square(bin->weight) / bin->squared_weight,
                 mean = bin->observed / bin->weight,
                 dispersion = is_binary ? 1 : fmax(1, bin->squared_error / bin->predicted),
                 k = square(normal_quantile) * dispersion / rows, shrink = is_binary ? 1 + k : 1,
                 half = sqrt(k * mean * (is_binary ? 1 - mean : 1) + square(k) / 4);
    *lower = fmax(0, mean + k / 2 - half) / shrink;
    *upper = (mean + k / 2 + half) / shrink;
}

planted_status report_calibration(const Job *job, const Response *response, const double *means) {
    double *known = NEW(job->scratch, double, response->rows), ends[BINS_MAX];
    Bin bins[BINS_MAX] = {{0}};
    int64_t rows = 0, filled = 0;
    TRY(job_memory(job));
    for (int64_t i = 0; i < response->rows; i++)
        if (isfinite(means[i])) known[rows++] = means[i];
    const int64_t count = larger(1, smaller(BINS_MAX, rows / BIN_ROWS_MIN));
    for (int64_t b = count - 2, left = rows; b >= 0; b--) {
        const int64_t rank = (b + 1) * rows / count;
        ends[b] = quickselect(known, left, rank);
        left = rank;
    }
    for (int64_t i = 0; i < response->rows; i++) {
        const double weight = weight_of(response, i), y = response->y[i];
        Bin *bin = bins;
        while (bin < bins + count - 1 && means[i] >= ends[bin - bins])
            bin++;
        if (!isfinite(means[i])) continue;
        filled += bin->weight == 0;
        *bin = (Bin){bin->weight + weight, bin->squared_weight + square(weight),
                     bin->predicted + weight * means[i], bin->observed + weight * y,
                     bin->squared_error + weight * square(y - means[i])};
    }
    double *out =
        result_new_matrix(job->result, &index_keys.calibration, PLANTED_FLOAT64, 4, filled);
    TRY(job_memory(job));
    for (const Bin *bin = bins; bin < bins + count; bin++) {
        if (bin->weight == 0) continue;
        out[0] = bin->predicted / bin->weight;
        out[filled] = bin->observed / bin->weight;
        find_interval(bin, family_traits(response->family).is_binary, out + 2 * filled,
                      out + 3 * filled);
        out++;
    }
    return PLANTED_OK;
}
