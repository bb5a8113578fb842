/* The paper's noiseless objective for one network, beside its expectation over networks. */
#include "base/job.h"
#include "linalg/dense.h"
#include "linalg/vectors.h"
#include "planted/theory.h"
#include "prior/generator.h"
#include "random/rng.h"
#include "spike/schemas.h"
#include "spike/theory/architecture.h"
#include "spike/theory/random_network.h"
#include "spike/theory/theorem.h"

/* A budget: each sampled pair takes the eigenvalues of a matrix as wide as the layer's input. */
enum { SAMPLED_WIDTH_MAX = 1024 };

planted_options *planted_spike_landscape_options_create(void) {
    return options_create(&spike_landscape_schema);
}

/* The largest |W_{+,a}' W_{+,b} - Q| over sampled pairs, whose angles run evenly from 0 towards pi,
 * with the weights scaled to the paper's variance. */
static planted_status sample_weight_distribution(const Job *job, const Node *layer, int64_t k,
                                                 Rng *rng, double *constant) {
    Arena *arena = job->scratch;
    const ArenaBlock *mark = arena->newest;
    const int64_t n = layer->size, pairs = spike_landscape_options(job->options)->pairs;
    double *a = NEW(arena, double, k), *b = NEW(arena, double, k),
           *active = NEW(arena, double, n *k), *gap = NEW(arena, double, k *k),
           *values = NEW(arena, double, k);
    TRY(job_memory(job));
    const double gain = sqrt((double)k / dot_f32(layer->weights, layer->weights, n * k));
    for (int64_t pair = 0; pair < pairs; pair++) {
        const double angle = M_PI * (double)pair / (double)pairs;
        rng_unit_vector(rng, a, k);
        rng_unit_vector(rng, b, k);
        add_scaled(b, -dot(a, b, k), a, k);
        normalise(b, k);
        rescale(b, sin(angle), k);
        add_scaled(b, cos(angle), a, k);
        int64_t count = 0;
        for (int64_t unit = 0; unit < n; unit++) {
            double *row = active + count * k;
            for (int64_t j = 0; j < k; j++)
                row[j] = gain * layer->weights[j * n + unit];
            count += dot(row, a, k) > 0 && dot(row, b, k) > 0;
        }
        expected_layer_product(a, b, k, gap);
        rescale(gap, -1, k * k);
        add_gram(active, count, k, gap);
        TRY(symmetric_eigen(gap, k, values, job->error));
        *constant = fmax(*constant, fmax(values[0], -values[k - 1]));
        TRY(job_progress(job, "sampling weights", (double)(pair + 1) / (double)pairs));
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}

static planted_status report_layers(const Job *job, const Network *network) {
    const int depth = network->count / 2;
    double *expansivity = result_new_vector(job->result, &spike_landscape_keys.expansivity, depth),
           *constants =
               result_new_vector(job->result, &spike_landscape_keys.weight_distribution, depth);
    TRY(job_memory(job));
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_INPUTS, 0});
    for (int i = 0; i < depth; i++) {
        const Node *layer = &network->nodes[2 * i + 1];
        const int64_t inputs = layer[-1].size;
        expansivity[i] = (double)layer->size / (double)inputs;
        if (inputs < 2 || inputs > SAMPLED_WIDTH_MAX)
            constants[i] = NAN;
        else
            TRY(sample_weight_distribution(job, layer, inputs, &rng, &constants[i]));
    }
    return PLANTED_OK;
}

/* The radii are NaN if some layer was too wide to sample. */
static void report_theorem(const Job *job, const planted_prior *prior) {
    const SpikeLandscapeOptions *options = spike_landscape_options(job->options);
    const Architecture network = architecture_of_chain(prior);
    const double energy = square(options->amplitude),
                 *constants =
                     vector_in(job->result, &spike_landscape_keys.weight_distribution, NULL);
    const double omega = relative_omega(
        &network,
        (Regime){options->model, (double)prior->length, (double)options->samples,
                 options->noise / (options->model == MODEL_WIGNER ? energy : options->amplitude)});
    if (!network.layers) return;
    const double epsilon = constants[largest_at(constants, network.layers)];
    const Radii radii = theorem_radii(
        network.layers, isnan(mean_of(constants, network.layers)) ? NAN : epsilon, omega);
    result_number(job->result, &spike_landscape_keys.omega, omega * energy);
    result_number(job->result, &spike_landscape_keys.omega_limit,
                  relative_omega_max(network.layers) * energy);
    result_number(job->result, &spike_landscape_keys.radius_truth, radii.around_truth);
    result_number(job->result, &spike_landscape_keys.radius_saddle, radii.around_saddle);
    result_number(job->result, &spike_landscape_keys.radius_origin, 1 / (16 * M_PI));
}

/* Both surfaces are scaled so that the spike has unit norm: they are 0 at the truth, 1/4 at
 * zero. */
static planted_status landscape(const Job *job, const planted_prior *prior) {
    if (!is_papers_network(prior))
        return BAD_CALL(job->error,
                        "the landscape needs a bias-free ReLU network with at least two latents");
    const int depth = prior->network.count / 2;
    const int64_t k = prior->latent_dim, n = prior->length,
                  points = spike_landscape_options(job->options)->points;
    double *grid = result_new_vector(job->result, &spike_landscape_keys.grid, points);
    double *objective = result_new_matrix(job->result, &spike_landscape_keys.objective,
                                          PLANTED_FLOAT64, points, points),
           *expected = result_new_matrix(job->result, &spike_landscape_keys.expected,
                                         PLANTED_FLOAT64, points, points);
    float *plane = NEW(job->scratch, float, 2 * k), *latents = NEW(job->scratch, float, points *k),
          *outputs = NEW(job->scratch, float, points *n), *spike = NEW(job->scratch, float, n);
    TRY(job_memory(job));
    draw_normals((RngKey){job->seed, PURPOSE_DIRECTION, 0}, plane, 2 * k);
    normalise_f32(plane, k);
    add_scaled_f32(plane + k, -dot_f32(plane, plane + k, k), plane, k);
    normalise_f32(plane + k, k);
    TRY(generate(prior, plane, 1, spike, 1, job->scratch, job->error));
    const double gain = normalise_f32(spike, n);
    if (!(gain > 0 && isfinite(gain)))
        return BAD_DATA(job->error,
                        "the network's output is zero or overflows at the drawn latent; try "
                        "another " OPTION("seed"));
    for (int64_t i = 0; i < points; i++)
        grid[i] = spike_landscape_options(job->options)->reach * (double)(2 * i - (points - 1)) /
                  (double)(points - 1);
    for (int64_t row = 0; row < points; row++) {
        for (int64_t i = 0; i < points; i++)
            mix_f32(latents + i * k, grid[i] / gain, plane, grid[row] / gain, plane + k, k);
        TRY(generate(prior, latents, points, outputs, job->threads, job->scratch, job->error));
        for (int64_t i = 0; i < points; i++) {
            const float *g = outputs + i * n;
            double image[2];
            objective[row * points + i] =
                (square(dot_f32(g, g, n)) + 1 - 2 * square(dot_f32(g, spike, n))) / 4;
            expected[row * points + i] =
                exp2(2 * depth) * expected_objective(depth, (double[]){grid[i], grid[row]},
                                                     (double[]){1, 0}, 2, image);
        }
    }
    result_number(job->result, &spike_landscape_keys.depth, depth);
    result_number(job->result, &spike_landscape_keys.rho, saddle_ratio(depth));
    TRY(report_layers(job, &prior->network));
    report_theorem(job, prior);
    return PLANTED_OK;
}

planted_status planted_spike_landscape(const planted_prior *prior, const planted_options *options,
                                       planted_result **result, planted_error *error) {
    Job job;
    planted_status status = job_begin(&job, &spike_landscape_schema, options, result, error);
    return job_end(&job, status == PLANTED_OK ? landscape(&job, prior) : status);
}
