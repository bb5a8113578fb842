/* Spike recoveries on simulated data. A "network" is drawn afresh for each trial. */
#include "base/matrix.h"
#include "base/text.h"
#include "prior/prior.h"
#include "spike/simulation/bartlett.h"
#include "spike/recover.h"
#include "spike/simulation/noise.h"
#include "spike/theory/spiked_matrix.h"
#include "sweep/experiment.h"

#define NOISE_KEYS                                                                              \
    "noise-law|correlation|shape|row-spread|column-spread|missing-share|gap-length|background-" \
    "rows"
#define DATA_KEYS "model|samples|noise|amplitude|strength|" NOISE_KEYS
#define METHOD_KEYS                                                                           \
    "model|method|center|column-noise|noise-model|row-noise|strength|step|iterations|starts|" \
    "misfit|sparsity"

enum { COSINE, ERROR, AMPLITUDE, P_VALUE, DETECTED, PREDICTED_COSINE, DATA_PASSES };

static const Measure measures[] = {{"cosine", MEASURE_PLAIN},
                                   {"error", MEASURE_PLAIN},
                                   {"estimated_amplitude", MEASURE_PLAIN},
                                   {"p_value", MEASURE_PLAIN},
                                   {"detected", MEASURE_SHARE},
                                   {"predicted_cosine", MEASURE_PLAIN},
                                   {"data_passes", MEASURE_PLAIN}};

typedef struct {
    Shape widths; /* no axes without a network */
    const InputFile *prior, *spikes;
    int64_t length;
    Shape shape;
    bool textbook; /* plain noise and a varying strength, as the theory and Bartlett assume */
} Sources;

static bool is_wigner(const Batch *batch) {
    return option_is(batch->options[0], "model", "wigner");
}

/* The paper's control parameter is sqrt(k D / N), or nu sqrt(k D / n), where
 * D = log(n_1^d n_2^(d-1) ... n). */
static planted_status apply_theta(Batch *batch, const Sources *sources) {
    const Shape *widths = &sources->widths;
    const char *replaced = is_wigner(batch) ? "noise" : "samples";
    const double theta = cell_number(batch->sweep, batch->cell, "theta", NAN);
    if (!(theta > 0) || !widths->axes || option_given(batch->options[0], replaced))
        return BAD_CALL(
            batch->error,
            "\"theta\" is a positive number, needs \"network\", and takes the place of \"%s\"",
            replaced);
    double complexity = 0;
    for (int i = 1; i < widths->axes; i++)
        complexity +=
            (double)(widths->extent[0] * (widths->axes - i)) * log((double)widths->extent[i]);
    return planted_options_set_number(batch->options[0], replaced,
                                      is_wigner(batch)
                                          ? theta * sqrt((double)sources->length / complexity)
                                          : round(complexity / square(theta)),
                                      batch->error);
}

static planted_status set_options(Batch *batch, const Sources *sources) {
    TRY(batch_options(batch, 0, planted_spike_simulate_options_create(), DATA_KEYS));
    TRY(batch_options(batch, 1, planted_spike_options_create(), METHOD_KEYS));
    if (!option_given(batch->options[0], "shape"))
        TRY(planted_options_set(batch->options[0], "shape", shape_text(&sources->shape).text,
                                batch->error));
    if (!option_given(batch->options[0], "amplitude"))
        TRY(planted_options_set(batch->options[0], "amplitude", "1", batch->error));
    return cell_value(batch->sweep, batch->cell, "theta") ? apply_theta(batch, sources)
                                                          : PLANTED_OK;
}

static planted_status choose_prior(Batch *batch, const Sources *sources,
                                   const planted_prior **prior) {
    if (sources->widths.axes)
        TRY(planted_prior_random(sources->widths.extent, sources->widths.axes,
                                 (uint64_t)option_integer(batch->options[0], "seed"), &batch->prior,
                                 batch->error));
    *prior = sources->prior ? sources->prior->prior : batch->prior;
    return PLANTED_OK;
}

/* With this many samples the covariance is drawn directly, and the noise level is as good as known.
 */
static bool draws_covariance(const Batch *batch, const Sources *sources) {
    static const char *const needing_rows[] = {"center", "column-noise", "noise-model", "row-noise",
                                               "strength"};
    for (int i = 0; i < COUNT_OF(needing_rows); i++)
        if (option_given(batch->options[1], needing_rows[i])) return false;
    return !is_wigner(batch) && sources->textbook &&
           !option_integer(batch->options[0], "background-rows") &&
           option_integer(batch->options[0], "samples") > larger(4 * sources->length, 2000) &&
           option_number(batch->options[0], "noise") > 0;
}

static planted_status find_sources(Sweep *sweep, const Cell *cell, Sources *sources) {
    planted_error *error = sweep->job->error;
    const char *network = cell_value(sweep, cell, "network");
    if (network && !shape_parse(network, &sources->widths))
        return BAD_CALL(error, "\"network\" takes widths such as \"30,250,1700\", not '%s'",
                        network);
    if (network) TRY(prior_check_widths(sources->widths.extent, sources->widths.axes, error));
    TRY(cell_file(sweep, cell, "prior", &sources->prior));
    TRY(cell_file(sweep, cell, "spike", &sources->spikes));
    if (network ? sources->prior || sources->spikes : !sources->prior && !sources->spikes)
        return BAD_CALL(
            error, "a spike experiment needs \"network\", or else \"prior\", \"spike\" or both");
    if (!sources->prior && cell_value(sweep, cell, "activations"))
        return BAD_CALL(error, "\"activations\" applies only with \"prior\"");
    sources->length = network          ? sources->widths.extent[sources->widths.axes - 1]
                      : sources->prior ? sources->prior->prior->length
                                       : 0;
    if (!sources->spikes) return PLANTED_OK;
    const planted_matrix spikes = planted_array_matrix(sources->spikes->array);
    if (spikes.rows * spikes.columns != sources->length) sources->length = spikes.columns;
    return matrix_check_finite(&spikes, "the spikes", error);
}

/* That of a spike in its file, unless it is flat there and the prior has one. */
static Shape signal_shape(const Sources *sources) {
    Shape shape = {1, {sources->length}};
    if (sources->spikes) {
        int axes = 0;
        const int64_t *extent = planted_array_shape(sources->spikes->array, &axes);
        const int skipped =
            axes > 1 && planted_array_matrix(sources->spikes->array).columns == sources->length;
        if (axes > 0) shape.axes = axes - skipped;
        COPY(shape.extent, extent + skipped, axes - skipped);
    }
    const planted_prior *prior = sources->prior ? sources->prior->prior : NULL;
    const bool flat = shape_spatial_axes(&shape).count == 1;
    return flat && prior && prior->length == sources->length ? prior->shape : shape;
}

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    Sources *sources = NEW(sweep->job->scratch, Sources, 1);
    TRY(job_memory(sweep->job));
    TRY(find_sources(sweep, cell, sources));
    sources->shape = signal_shape(sources);
    TRY(set_options(batch, sources));
    TRY(options_check(batch->options[0], batch->options[0]->table, batch->error));
    SimulatedNoise noise;
    TRY(simulated_noise_read(batch->options[0], sources->shape, &noise, batch->error));
    sources->textbook =
        simulated_noise_is_plain(&noise) && option_is(batch->options[0], "strength", "varying");
    /* Drawing each cell's network would make a large grid slow to check. */
    const planted_prior undrawn = {
        .kind = PRIOR_NETWORK, .length = sources->length, .homogeneous = true};
    const planted_prior *prior = sources->prior         ? sources->prior->prior
                                 : sources->widths.axes ? &undrawn
                                                        : NULL;
    TRY(spike_check(batch->options[1], prior, sources->length,
                    option_integer(batch->options[0], "background-rows") > 0, batch->error));
    const double n = (double)sources->length,
                 rows = is_wigner(batch) || draws_covariance(batch, sources)
                            ? n
                            : option_number(batch->options[0], "samples");
    cell->cost = 1e6 + rows * n * (option_is(batch->options[1], "method", "mm") ? 2 : 10);
    cell->block = 1;
    cell->inputs = sources;
    return PLANTED_OK;
}

/* A file holds one signal of the prior's length, or several, which the trials take in turn. */
static planted_status choose_spike(Batch *batch, const Sources *sources, planted_matrix *spike) {
    const planted_matrix all = planted_array_matrix(sources->spikes->array);
    const int64_t n = sources->length, first = all.columns == n ? batch->first % all.rows : 0;
    double *entries = NEW(&batch->arena, double, n);
    TRY(arena_check(&batch->arena, batch->error));
    for (int64_t i = 0; i < n; i++)
        entries[i] = matrix_at(&all, first + i / all.columns, i % all.columns);
    *spike = planted_matrix_f64(entries, 1, n);
    return PLANTED_OK;
}

static planted_status simulate_and_recover(Batch *batch, const Sources *sources) {
    planted_options *data_options = batch->options[0], *options = batch->options[1];
    const planted_prior *prior = NULL;
    planted_matrix spike;
    TRY(choose_prior(batch, sources, &prior));
    if (sources->spikes) TRY(choose_spike(batch, sources, &spike));
    const bool directly = draws_covariance(batch, sources);
    const int64_t freedom = option_integer(data_options, "samples") - 1;
    if (directly) TRY(planted_options_set(data_options, "samples", "1", batch->error));
    TRY(planted_spike_simulate(sources->spikes ? NULL : prior, sources->spikes ? &spike : NULL,
                               data_options, &batch->results[0], batch->error));
    const planted_matrix data = planted_result_matrix(batch->results[0], "data");
    const planted_matrix background = planted_result_matrix(batch->results[0], "background");
    if (!directly && !is_wigner(batch))
        TRY(planted_options_set(options, "shape", planted_options_get(data_options, "shape"),
                                batch->error));
    if (!directly)
        return planted_spike_recover_against(&data, background.data ? &background : NULL, prior,
                                             options, &batch->results[1], batch->error);
    Covariance covariance = {sources->length, freedom, NULL};
    TRY(covariance_draw(&covariance, planted_result_vector(batch->results[0], "truth", NULL),
                        option_number(data_options, "noise"),
                        (uint64_t)option_integer(data_options, "seed"), &batch->arena,
                        batch->error));
    TRY(planted_options_set(options, "noise", planted_options_get(data_options, "noise"),
                            batch->error));
    return planted_spike_recover_operator(covariance_apply, &covariance, sources->length, freedom,
                                          prior, options, &batch->results[1], batch->error);
}

static planted_status run(Batch *batch) {
    TRY(set_options(batch, batch->cell->inputs));
    TRY(simulate_and_recover(batch, batch->cell->inputs));
    const planted_result *found = batch->results[1];
    double *row = batch->rows;
    row[COSINE] =
        cosine_with(found, "estimate", planted_result_vector(batch->results[0], "truth", NULL));
    row[AMPLITUDE] = planted_result_number(found, "amplitude");
    const double ratio = row[AMPLITUDE] / option_number(batch->options[0], "amplitude");
    row[ERROR] = sqrt(square(ratio - 1) + 2 * ratio * (1 - row[COSINE]));
    row[P_VALUE] = planted_result_number(found, "p_value");
    const char *verdict = planted_result_text(found, "verdict");
    if (!isnan(row[P_VALUE]) || text_is(verdict, "undecided"))
        row[DETECTED] = text_is(verdict, "found") || text_is(verdict, "prior_mismatch");
    row[PREDICTED_COSINE] = planted_result_number(found, "predicted_cosine");
    row[DATA_PASSES] = planted_result_number(found, "data_passes");
    return PLANTED_OK;
}

/* PCA's limit; or on a random network the predicted cosine, and the error of an oracle that knows
 * the tangent space. */
static planted_status predict(Batch *batch) {
    const Sources *sources = batch->cell->inputs;
    if (!sources->textbook) return PLANTED_OK;
    TRY(set_options(batch, sources));
    const planted_options *data = batch->options[0];
    const char *method = planted_options_get(batch->options[1], "method");
    const Setting setting = {is_wigner(batch) ? MODEL_WIGNER : MODEL_WISHART,
                             (double)sources->length, option_number(data, "samples") - 1,
                             option_number(data, "noise")};
    const double spike = square(option_number(data, "amplitude")),
                 latents = (double)sources->widths.extent[0];
    if (text_is(method, "pca") ||
        (text_is(method, "auto") && !sources->prior && !sources->widths.axes)) {
        batch->rows[COSINE] = pca_cosine(setting, spike);
        if (batch->rows[COSINE] > 0) batch->rows[ERROR] = sqrt(2 - 2 * batch->rows[COSINE]);
    } else if (sources->widths.axes && text_choice("auto|mm|lbfgs|descent|map", method) >= 0) {
        batch->rows[COSINE] = range_cosine(setting, latents, spike);
        batch->rows[ERROR] =
            sqrt((latents - 0.5 * is_wigner(batch)) * error_per_parameter(setting, spike));
    }
    return PLANTED_OK;
}

const Experiment spike_experiment = {
    "spike",
    "network|prior|activations|spike|theta|samples|noise|amplitude|" NOISE_KEYS "|" METHOD_KEYS,
    measures,
    COUNT_OF(measures),
    "cosine",
    "cosine",
    prepare,
    run,
    predict};
