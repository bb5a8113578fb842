/* Spike recoveries on simulated data. A "network" is drawn afresh for each trial. */
#include "base/matrix.h"
#include "base/text.h"
#include "formats/schemas.h"
#include "prior/prior.h"
#include "spike/settings.h"
#include "spike/simulation/bartlett.h"
#include "spike/simulation/noise.h"
#include "spike/theory/architecture.h"
#include "spike/theory/theorem.h"
#include "sweep/experiment.h"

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

static const SpikeSimulateOptions *data_options(const Batch *batch) {
    return spike_simulate_options(batch->options[0]);
}

static const SpikeOptions *method_options(const Batch *batch) {
    return spike_options(batch->options[1]);
}

static bool is_wigner(const Batch *batch) {
    return data_options(batch)->model == MODEL_WIGNER;
}

/* The paper's control parameter is sqrt(k D / N), or nu sqrt(k D / n), where
 * D = log(n_1^d n_2^(d-1) ... n). */
static planted_status apply_theta(Batch *batch, const Sources *sources) {
    const Shape *widths = &sources->widths;
    const char *replaced = is_wigner(batch) ? "noise" : "samples";
    const double theta = cell_number(batch->sweep, batch->cell, "theta", NAN);
    if (!(theta > 0) || !widths->axes ||
        (is_wigner(batch) ? data_options(batch)->given.noise : data_options(batch)->given.samples))
        return BAD_CALL(
            batch->error,
            "\"theta\" is a positive number, needs \"network\", and takes the place of \"%s\"",
            replaced);
    const Architecture network = architecture_of_widths(widths);
    const double complexity = network_complexity(&network);
    return option_set_number(batch->options[0],
                             is_wigner(batch) ? FIELD(SpikeSimulateOptions, noise)
                                              : FIELD(SpikeSimulateOptions, samples),
                             is_wigner(batch) ? theta * sqrt((double)sources->length / complexity)
                                              : round(complexity / square(theta)),
                             batch->error);
}

static planted_status set_options(Batch *batch, const Sources *sources) {
    TRY(batch_options(batch, 0, &spike_simulate_schema));
    TRY(batch_options(batch, 1, &spike_schema));
    if (!data_options(batch)->given.shape)
        TRY(option_set(batch->options[0], FIELD(SpikeSimulateOptions, shape),
                       shape_text(&sources->shape).text, batch->error));
    if (!data_options(batch)->given.amplitude)
        TRY(option_set(batch->options[0], FIELD(SpikeSimulateOptions, amplitude), "1",
                       batch->error));
    return cell_value(batch->sweep, batch->cell, "theta") ? apply_theta(batch, sources)
                                                          : PLANTED_OK;
}

static planted_status choose_prior(Batch *batch, const Sources *sources,
                                   const planted_prior **prior) {
    if (sources->widths.axes)
        TRY(planted_prior_random(sources->widths.extent, sources->widths.axes,
                                 (uint64_t)data_options(batch)->seed, &batch->prior, batch->error));
    *prior = sources->prior ? sources->prior->prior : batch->prior;
    return PLANTED_OK;
}

/* With many samples it is quicker to draw their covariance directly. The recovery must then be told
 * the noise level, which that many samples would give almost exactly. */
enum { DIRECT_SAMPLES_MIN = 2000, DIRECT_SAMPLES_PER_COLUMN = 4 };

static bool draws_covariance(const Batch *batch, const Sources *sources) {
    const SpikeOptions *method = method_options(batch);
    if (method->given.center || method->given.column_noise || method->given.noise_model ||
        method->given.row_noise || method->given.strength || method->given.keep_outliers)
        return false;
    return !is_wigner(batch) && sources->textbook && !data_options(batch)->background_rows &&
           data_options(batch)->samples >
               larger(DIRECT_SAMPLES_PER_COLUMN * sources->length, DIRECT_SAMPLES_MIN) &&
           data_options(batch)->noise > 0;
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
    for (const OptionSpec *spec = prior_load_schema.options; spec->info.name; spec++)
        if (!sources->prior && cell_value(sweep, cell, spec->info.name))
            return BAD_CALL(error, "\"%s\" applies only with \"prior\"", spec->info.name);
    sources->length = network          ? sources->widths.extent[sources->widths.axes - 1]
                      : sources->prior ? sources->prior->prior->length
                                       : 0;
    if (!sources->spikes) return PLANTED_OK;
    const planted_matrix spikes = planted_array_matrix(sources->spikes->array);
    if (spikes.rows * spikes.columns != sources->length) sources->length = spikes.columns;
    return matrix_check_finite(&spikes, "the spikes", error);
}

/* The shape of a spike in its file. If that is flat, the prior's shape. */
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
    TRY(options_check(batch->options[0], &spike_simulate_schema, batch->error));
    SimulatedNoise noise;
    TRY(simulated_noise_read(data_options(batch), sources->shape, &noise, batch->error));
    sources->textbook =
        simulated_noise_is_plain(&noise) && data_options(batch)->strength == STRENGTH_VARYING;
    /* Drawing each cell's network would make a large grid slow to check. */
    const planted_prior undrawn = {
        .kind = PRIOR_NETWORK, .length = sources->length, .homogeneous = true};
    const planted_prior *prior = sources->prior         ? sources->prior->prior
                                 : sources->widths.axes ? &undrawn
                                                        : NULL;
    SpikeOptions method = *method_options(batch);
    const planted_matrix undrawn_background = {0};
    if (data_options(batch)->background_rows) method.background = &undrawn_background;
    TRY(options_check(batch->options[1], &spike_schema, batch->error));
    TRY(spike_check(&method, prior, sources->length, batch->error));
    const double n = (double)sources->length,
                 rows = is_wigner(batch) || draws_covariance(batch, sources)
                            ? n
                            : (double)data_options(batch)->samples;
    cell->cost = 1e6 + rows * n * (method_options(batch)->method == METHOD_MM ? 2 : 10);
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

    const planted_prior *prior = NULL;
    planted_matrix spike;
    TRY(choose_prior(batch, sources, &prior));
    if (sources->spikes) TRY(choose_spike(batch, sources, &spike));
    const bool directly = draws_covariance(batch, sources);
    const int64_t freedom = data_options(batch)->samples - 1;
    if (directly)
        TRY(option_set(batch->options[0], FIELD(SpikeSimulateOptions, samples), "1", batch->error));
    TRY(planted_spike_simulate(sources->spikes ? NULL : prior, sources->spikes ? &spike : NULL,
                               batch->options[0], &batch->results[0], batch->error));
    const planted_matrix data = matrix_in(batch->results[0], &spike_simulate_keys.data);
    const planted_matrix background = matrix_in(batch->results[0], &spike_simulate_keys.background);
    if (!directly && !is_wigner(batch))
        TRY(option_set(batch->options[1], FIELD(SpikeOptions, shape), data_options(batch)->shape,
                       batch->error));
    if (background.data)
        TRY(option_set_input(batch->options[1], FIELD(SpikeOptions, background), &background,
                             batch->error));
    if (!directly)
        return planted_spike_recover(&data, prior, batch->options[1], &batch->results[1],
                                     batch->error);
    Covariance covariance = {sources->length, freedom, NULL};
    TRY(covariance_draw(&covariance, vector_in(batch->results[0], &spike_simulate_keys.truth, NULL),
                        data_options(batch)->noise, (uint64_t)data_options(batch)->seed,
                        &batch->arena, batch->error));
    TRY(option_set_number(batch->options[1], FIELD(SpikeOptions, noise), data_options(batch)->noise,
                          batch->error));
    return planted_spike_recover_operator(covariance_apply, &covariance, sources->length, freedom,
                                          prior, batch->options[1], &batch->results[1],
                                          batch->error);
}

static planted_status run(Batch *batch) {
    TRY(set_options(batch, batch->cell->inputs));
    TRY(simulate_and_recover(batch, batch->cell->inputs));
    const planted_result *found = batch->results[1];
    double *row = batch->rows;
    row[COSINE] = cosine_with(found, &spike_keys.estimate,
                              vector_in(batch->results[0], &spike_simulate_keys.truth, NULL));
    row[AMPLITUDE] = number_in(found, &spike_keys.amplitude);
    const double ratio = row[AMPLITUDE] / data_options(batch)->amplitude;
    row[ERROR] = sqrt(square(ratio - 1) + 2 * ratio * (1 - row[COSINE]));
    row[P_VALUE] = number_in(found, &spike_keys.p_value);
    const int verdict = choice_value(CHOICES(SPIKE_VERDICTS), text_in(found, &spike_keys.verdict));
    if (!isnan(row[P_VALUE]) || verdict == SPIKE_UNDECIDED)
        row[DETECTED] = verdict == SPIKE_FOUND || verdict == SPIKE_PRIOR_MISMATCH;
    row[PREDICTED_COSINE] = number_in(found, &spike_keys.predicted_cosine);
    row[DATA_PASSES] = number_in(found, &spike_keys.data_passes);
    return PLANTED_OK;
}

/* State evolution describes the posterior mean, and without a spike the prior's mean. */
static void predict_posterior(const Architecture *network, Regime regime, double spike,
                              double *row) {
    const double squared_sine = posterior_squared_sine(network, regime, spike);
    row[COSINE] = sqrt(1 - squared_sine);
    /* The spike's standard error is the Cramer-Rao bound. To first order the norm has half its
     * relative error, but that holds only while the spike stands clear of zero. */
    const double growth = regime.model == MODEL_WIGNER ? 1 : 1 + spike / square(regime.noise),
                 spike_error = growth * null_spread(regime);
    if (spike > 2 * spike_error)
        row[ERROR] = hypot(distance_at_squared_sine(squared_sine), spike_error / spike / 2);
}

/* The best point of G's range has no exact theory, but nears the oracle as the noise falls. Below
 * this cosine, a squared error of 0.06, the oracle is no guide to it; see bench/spike_theory.py.
 * Its error is still drawn, as the yardstick of the paper's rate. */
static const double oracle_cosine_min = 0.97;

static void predict_oracle(double latents, Regime regime, double spike, double *row) {
    const double cosine = range_cosine(regime, latents, spike);
    if (cosine >= oracle_cosine_min) row[COSINE] = cosine;
    row[ERROR] =
        sqrt((latents - 0.5 * (regime.model == MODEL_WIGNER)) * error_per_parameter(regime, spike));
}

static planted_status predict(Batch *batch) {
    const Sources *sources = batch->cell->inputs;
    if (!sources->textbook) return PLANTED_OK;
    TRY(set_options(batch, sources));
    const SpikeSimulateOptions *data = data_options(batch);
    const SpikeMethod method = method_options(batch)->method;
    const Regime regime = {data->model, (double)sources->length, (double)data->samples - 1,
                           data->noise};
    const double spike = square(data->amplitude);
    if (method == METHOD_PCA ||
        (method == METHOD_AUTO && !sources->prior && !sources->widths.axes)) {
        batch->rows[COSINE] = pca_cosine(regime, spike);
        if (batch->rows[COSINE] > 0) batch->rows[ERROR] = sqrt(2 - 2 * batch->rows[COSINE]);
        return PLANTED_OK;
    }
    if (sources->spikes) return PLANTED_OK;
    const Architecture network = sources->prior ? architecture_if_random(sources->prior->prior)
                                                : architecture_of_widths(&sources->widths);
    if (network.layers == 0) return PLANTED_OK;
    if (IS(method) & (IS(METHOD_AUTO) | IS(METHOD_AMP) | IS(METHOD_MEAN)))
        predict_posterior(&network, regime, method == METHOD_MEAN ? 0 : spike, batch->rows);
    else if (IS(method) & LATENT_SEARCHES)
        predict_oracle((double)network.widths[0], regime, spike, batch->rows);
    return PLANTED_OK;
}

const Experiment spike_experiment = {
    "spike",
    "network|prior|activations|decoder-output|fixed-inputs|spike|theta",
    {&spike_simulate_schema, &spike_schema},
    measures,
    COUNT_OF(measures),
    "cosine",
    "cosine",
    prepare,
    run,
    predict,
    NULL};
