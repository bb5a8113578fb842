#include "sgd/inputs.h"

#include "base/matrix.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"

/* Fewer rows give a landscape's standard errors little meaning. */
enum { ROWS_MIN = 20 };

/* A budget: whitening takes the eigenvectors of a matrix this wide. */
enum { WHITENED_DIM_MAX = 4096, ROWS_AT_ONCE = 256 };

/* Whitening magnifies float32's rounding, 6e-8, by the root of the eigenvalues' ratio: here to 1%.
 */
static const double eigenvalue_ratio_min = 4e-11;

/* Keeps the columns that vary, each with mean 0 and variance 1. */
static planted_status standardise(const Job *job, const planted_matrix *data, float **rows,
                                  int64_t *dim) {
    const int64_t n = data->rows, d = data->columns;
    double *row = NEW(job->scratch, double, d), *means = NEW(job->scratch, double, d),
           *gains = NEW(job->scratch, double, d);
    float *out = *rows = NEW(job->scratch, float, n *d);
    TRY(job_memory(job));
    for (int64_t i = 0; i < n; i++) { /* Welford's update */
        matrix_read_row(data, i, row);
        for (int64_t j = 0; j < d; j++) {
            const double gap = row[j] - means[j];
            means[j] += gap / (double)(i + 1);
            gains[j] += gap * (row[j] - means[j]);
        }
    }
    *dim = 0;
    for (int64_t j = 0; j < d; j++) {
        gains[j] = gains[j] > 0 ? sqrt((double)n / gains[j]) : 0;
        *dim += gains[j] > 0;
    }
    if (n < ROWS_MIN || *dim < 2)
        return BAD_DATA(job->error, "the inputs need at least %d rows and 2 columns that vary",
                        ROWS_MIN);
    if (*dim < d)
        result_warn(job->result, "%" PRId64 " constant columns of the inputs are set aside",
                    d - *dim);
    for (int64_t i = 0; i < n; i++) {
        matrix_read_row(data, i, row);
        for (int64_t j = 0; j < d; j++)
            if (gains[j] > 0) *out++ = (float)((row[j] - means[j]) * gains[j]);
    }
    return PLANTED_OK;
}

/* By the symmetric root, which changes each column the least. */
static planted_status whiten_rows(const Job *job, float **rows, int64_t n, int64_t d) {
    if (d > WHITENED_DIM_MAX)
        return BAD_DATA(job->error, OPTION("whiten true") " takes at most %d columns",
                        WHITENED_DIM_MAX);
    double *axes = NEW(job->scratch, double, d *d), *root = NEW(job->scratch, double, d *d),
           *values = NEW(job->scratch, double, d),
           *block = NEW(job->scratch, double, ROWS_AT_ONCE *d);
    float *map = NEW(job->scratch, float, d *d), *white = NEW(job->scratch, float, n *d);
    TRY(job_memory(job));
    for (int64_t first = 0; first < n; first += ROWS_AT_ONCE) {
        const int64_t count = smaller(ROWS_AT_ONCE, n - first);
        widen(block, *rows + first * d, count * d);
        add_gram(block, count, d, axes);
        TRY(job_progress(job, "whitening", (double)first / (double)n));
    }
    TRY(symmetric_eigen(axes, d, values, job->error));
    if (!(values[d - 1] > eigenvalue_ratio_min * values[0]))
        return BAD_DATA(job->error, "the inputs cannot be whitened, because %s",
                        n <= d ? "they have no more rows than columns"
                               : "one of their columns is a combination of the others");
    for (int64_t k = 0; k < d; k++)
        rescale(axes + k * d, pow(values[k] / (double)n, -0.25), d);
    add_gram(axes, d, d, root);
    narrow(map, root, d * d);
    multiply((Product){n, d, d, by_rows(*rows, d), by_rows(map, d), .out = white, .out_stride = d},
             job->threads);
    *rows = white;
    return PLANTED_OK;
}

static planted_status open_rows(const Job *job, const planted_matrix *data, Inputs *inputs) {
    const InputsRequest *request = &inputs->request;
    TRY(matrix_check_finite(data, "the inputs", job->error));
    if (request->has_law || request->dim)
        return BAD_CALL(job->error, "your own inputs take the place "
                                    "of " OPTION("inputs") " and " OPTION("dim"));
    if (request->correlation != 0 || request->spike_strength != 0)
        return BAD_CALL(job->error,
                        "your own inputs have a covariance already, so they exclude " OPTION(
                            "correlation") " and " OPTION("spike-strength"));
    float *rows = NULL;
    int64_t dim = 0;
    TRY(standardise(job, data, &rows, &dim));
    if (request->whiten) TRY(whiten_rows(job, &rows, data->rows, dim));
    inputs->rows = rows;
    inputs->row_count = data->rows;
    return law_parse("gaussian", dim, &inputs->law, job->error);
}

planted_status inputs_open(const Job *job, InputsRequest request, const planted_matrix *data,
                           Inputs *inputs) {
    *inputs = (Inputs){.request = request};
    if (request.spike_overlap != 1 && !request.has_spike_strength)
        return BAD_CALL(job->error,
                        OPTION("spike-overlap") " applies only with " OPTION("spike-strength"));
    if (data) return open_rows(job, data, inputs);
    if (!request.dim) return BAD_CALL(job->error, OPTION("dim") " is required");
    if (request.whiten || request.input_noise > 0)
        return BAD_CALL(job->error, "%s applies only to your own rows",
                        request.whiten ? OPTION("whiten true") : OPTION("input-noise"));
    if (request.dim == 1 && !inputs_are_aligned(inputs))
        return BAD_CALL(job->error, "such a covariance needs at least 2 dimensions");
    return law_parse(request.law, request.dim, &inputs->law, job->error);
}

void inputs_draw_spike(const Inputs *inputs, const double *truth, Rng *rng, float *spike) {
    if (inputs->request.spike_strength == 0) return;
    const int64_t dim = inputs->law.dim;
    const double overlap = inputs->request.spike_overlap;
    double along = 0;
    for (int64_t j = 0; j < dim; j++)
        along += truth[j] * (spike[j] = (float)rng_normal(rng));
    for (int64_t j = 0; j < dim; j++)
        spike[j] -= (float)(along * truth[j]);
    normalise_f32(spike, dim);
    for (int64_t j = 0; j < dim; j++)
        spike[j] = (float)(overlap * truth[j] + sqrt(1 - square(overlap)) * spike[j]);
}

InputRngs input_rngs(uint64_t seed, uint64_t number) {
    return (InputRngs){lanes_open((RngKey){seed, PURPOSE_INPUTS, number}),
                       rng_open((RngKey){seed, PURPOSE_RADII, number})};
}

/* Noise is added, and the sum is scaled back to variance 1. */
static void sample_row(const Inputs *inputs, int64_t row, InputRngs *rngs, float *sample) {
    const int64_t dim = inputs->law.dim;
    const double noise = inputs->request.input_noise, gain = 1 / hypot(1, noise);
    const float *from =
        inputs->rows + dim * (row < 0 ? rng_below(&rngs->scalars, inputs->row_count) : row);
    if (noise == 0) {
        COPY(sample, from, dim);
        return;
    }
    kernels()->draw(&rngs->entries, DRAW_NORMAL, sample, dim);
    mix_f32(sample, gain, from, gain * noise, sample, dim);
}

/* Four coordinates at a time, each from the last one before them, so that the sums overlap. */
static void autoregress(float *x, int64_t dim, float r) {
    const float gain = sqrtf(1 - r * r), r2 = r * r;
    float last = x[0];
    int64_t j = 1;
    for (; j + 4 <= dim; j += 4) {
        const float a = gain * x[j], b = gain * x[j + 1] + r * a, c = gain * x[j + 2] + r * b,
                    d = gain * x[j + 3] + r * c;
        x[j] = a + r * last;
        x[j + 1] = b + r2 * last;
        x[j + 2] = c + r2 * r * last;
        x[j + 3] = last = d + r2 * r2 * last;
    }
    for (; j < dim; j++)
        x[j] = last = gain * x[j] + r * last;
}

void inputs_sample(const Inputs *inputs, const float *spike, int64_t row, InputRngs *rngs,
                   float *sample) {
    const InputsRequest *request = &inputs->request;
    const int64_t dim = inputs->law.dim;
    if (inputs->rows)
        sample_row(inputs, row, rngs, sample);
    else
        law_sample(&inputs->law, &rngs->entries, &rngs->scalars, sample);
    if (request->correlation != 0) autoregress(sample, dim, (float)request->correlation);
    if (request->spike_strength > 0)
        add_scaled_f32(sample,
                       (sqrt(1 + request->spike_strength) - 1) * dot_f32(sample, spike, dim), spike,
                       dim);
}
