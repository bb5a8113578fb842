#include "spike/simulation/spikes.h"

#include "base/matrix.h"
#include "base/text.h"
#include "linalg/vectors.h"
#include "prior/sample.h"
#include "spike/schemas.h"

/* A Wigner matrix holds a spike's squares, which must fit in a float. */
#define AMPLITUDE_MAX 1e15

/* Without a list, the count is 0. */
static planted_status read_amplitudes(const Job *job, double *amplitudes, int *count) {
    const SpikeSimulateOptions *options = spike_simulate_options(job->options);
    *count = 0;
    if (!options->amplitudes) return PLANTED_OK;
    if (options->given.amplitude)
        return BAD_CALL(job->error, OPTION("amplitudes") " excludes " OPTION("amplitude"));
    char **items = text_split(job->scratch, options->amplitudes, count);
    TRY(job_memory(job));
    bool is_valid = *count >= 1 && *count <= COMPONENTS_MAX;
    for (int j = 0; is_valid && j < *count; j++) {
        const char *end = NULL;
        amplitudes[j] = text_number(items[j], &end);
        is_valid = *items[j] && !*end && amplitudes[j] >= 0 && amplitudes[j] <= AMPLITUDE_MAX;
    }
    return is_valid ? PLANTED_OK
                    : BAD_CALL(job->error,
                               OPTION("amplitudes") " takes up to %d numbers from 0 to %g, "
                                                    "separated by commas, not '%.60s'",
                               COMPONENTS_MAX, AMPLITUDE_MAX, options->amplitudes);
}

/* A lone spike may also be a column. */
static planted_status given_rows(const planted_matrix *given, planted_matrix *rows,
                                 planted_error *error) {
    TRY(matrix_check_finite(given, "the spike", error));
    *rows = *given;
    if (given->columns == 1) return matrix_as_row(given, "the spike", rows, error);
    return given->rows <= COMPONENTS_MAX
               ? PLANTED_OK
               : BAD_DATA(error, "there are %" PRId64 " spikes, and the limit is %d", given->rows,
                          COMPONENTS_MAX);
}

/* The option, the list and the rows may each give the count, and must agree. 0 is not given. */
static planted_status settle_count(const Job *job, int listed, int rows, int *count) {
    const SpikeSimulateOptions *options = spike_simulate_options(job->options);
    const int asked = (int)options->components;
    *count = rows ? rows : asked ? asked : listed ? listed : 1;
    if (asked && asked != *count)
        return BAD_CALL(job->error, OPTION("components %d") " does not match the spikes' rows, %d",
                        asked, rows);
    if (listed && listed != *count)
        return BAD_CALL(job->error,
                        OPTION("amplitudes") " needs one number for each spike: %d, not %d", *count,
                        listed);
    if (*count > 1 && options->strength == STRENGTH_STEADY)
        return BAD_CALL(job->error, "several spikes need " OPTION("strength varying"));
    return PLANTED_OK;
}

/* Each has its own RNG, so asking for more spikes leaves the first ones as they are. */
static planted_status draw_spike(const Job *job, const planted_prior *prior, int number,
                                 float *scratch, double *spike) {
    TRY(prior_draw(job, prior, (RngKey){job->seed, PURPOSE_DIRECTION, (uint64_t)number}, 1,
                   scratch));
    widen(spike, scratch, prior->length);
    return PLANTED_OK;
}

/* An amplitude of NaN becomes the spike's own norm. */
static planted_status scale_spike(double *spike, int64_t length, double *amplitude,
                                  const char *name, planted_error *error) {
    const double norm = sqrt(dot(spike, spike, length));
    if (!(norm > 0 && norm < AMPLITUDE_MAX))
        return BAD_DATA(error, "%s is zero, or too large for float32", name);
    if (isnan(*amplitude)) *amplitude = norm;
    rescale(spike, *amplitude / norm, length);
    return PLANTED_OK;
}

static void report_spikes(planted_result *result, const PlantedSpikes *spikes, const double *truths,
                          const double *amplitudes) {
    result_number(result, &spike_simulate_keys.components, spikes->count);
    result_number(result, &spike_simulate_keys.amplitude, amplitudes[0]);
    result_vector(result, &spike_simulate_keys.amplitudes, amplitudes, spikes->count);
    result_vector(result, &spike_simulate_keys.truth, truths, spikes->length);
}

planted_status plant_spikes(const Job *job, const planted_prior *prior, const planted_matrix *given,
                            PlantedSpikes *spikes) {
    const SpikeSimulateOptions *options = spike_simulate_options(job->options);
    double amplitudes[COMPONENTS_MAX] = {0};
    planted_matrix rows = {0};
    int listed = 0, count = 0;
    if (!prior == !given) return BAD_CALL(job->error, "give either a prior or a spike");
    if (given) TRY(given_rows(given, &rows, job->error));
    TRY(read_amplitudes(job, amplitudes, &listed));
    TRY(settle_count(job, listed, (int)rows.rows, &count));
    const int64_t n = prior ? prior->length : rows.columns;
    *spikes = (PlantedSpikes){count, n, NEW(job->scratch, float, count *n)};
    double *truths =
        result_new_matrix(job->result, &spike_simulate_keys.truths, PLANTED_FLOAT64, count, n);
    TRY(job_memory(job));
    for (int j = 0; j < count; j++) {
        double *truth = truths + j * n;
        if (prior)
            TRY(draw_spike(job, prior, j, spikes->rows, truth));
        else
            matrix_read_row(&rows, j, truth);
        if (!listed) amplitudes[j] = GIVEN_OR(options, amplitude, prior ? 1 : NAN);
        TRY(scale_spike(truth, n, amplitudes + j, count > 1 ? "a spike" : "the spike", job->error));
    }
    narrow(spikes->rows, truths, count * n);
    report_spikes(job->result, spikes, truths, amplitudes);
    return PLANTED_OK;
}
