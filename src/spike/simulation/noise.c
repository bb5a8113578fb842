#include "spike/simulation/noise.h"

#include "base/numbers.h"
#include "base/text.h"
#include "linalg/vectors.h"
#include "random/rng.h"
#include "spike/schemas.h"

/* Counts are drawn by inversion from exp(-rate), which a double holds up to a rate of 700. They are
 * all but Gaussian long before. */
#define COUNT_RATE_MAX 500

static planted_status read_law(const char *text, SimulatedNoise *noise, planted_error *error) {
    static const struct {
        const char *prefix, *rule;
        double above, below;
    } laws[] = {
        [NOISE_STUDENT] = {"student:", "degrees of freedom above 2, so that it has a variance", 2,
                           UNBOUNDED},
        [NOISE_COUNTS] = {"counts:", "a rate above 0 and below " SPELT(COUNT_RATE_MAX), 0,
                          COUNT_RATE_MAX},
        [NOISE_BINARY] = {"binary:", "a rate above 0 and below 1", 0, 1}};
    if (text_is(text, "gaussian")) return PLANTED_OK;
    for (int law = NOISE_STUDENT; law < COUNT_OF(laws); law++) {
        const size_t size = strlen(laws[law].prefix);
        const char *end = NULL;
        if (strncmp(text, laws[law].prefix, size) != 0) continue;
        noise->law = (NoiseLaw)law;
        noise->parameter = text_number(text + size, &end);
        if (!*end && noise->parameter > laws[law].above && noise->parameter < laws[law].below)
            return PLANTED_OK;
        return BAD_CALL(error, OPTION("noise-law") " '%.40s' needs %s", text, laws[law].rule);
    }
    return BAD_CALL(
        error,
        OPTION("noise-law") " takes gaussian, student:DOF, counts:RATE or binary:RATE, not '%.40s'",
        text);
}

planted_status simulated_noise_read(const SpikeSimulateOptions *options, Shape shape,
                                    SimulatedNoise *noise, planted_error *error) {
    const char *given_shape = options->shape;
    *noise = (SimulatedNoise){.seed = (uint64_t)options->seed,
                              .correlation = options->correlation,
                              .row_spread = options->row_spread,
                              .column_spread = options->column_spread,
                              .missing_share = options->missing_share,
                              .gap_length = options->gap_length,
                              .length = shape_size(&shape),
                              .shape = shape};
    if (given_shape &&
        !(shape_parse(given_shape, &noise->shape) && shape_size(&noise->shape) == noise->length))
        return BAD_CALL(error,
                        OPTION("shape") " %.60s does not hold the %" PRId64 " numbers of the spike",
                        given_shape, noise->length);
    if (options->given.gap_length && !options->given.missing_share)
        return BAD_CALL(error, OPTION("gap-length") " applies only with " OPTION("missing-share"));
    if (noise->gap_length > noise->length)
        return BAD_CALL(error, OPTION("gap-length") " must be at most the spike's length, %" PRId64,
                        noise->length);
    return read_law(options->noise_law, noise, error);
}

bool simulated_noise_is_plain(const SimulatedNoise *noise) {
    return noise->law == NOISE_GAUSSIAN && noise->correlation == 0 && noise->row_spread == 0 &&
           noise->column_spread == 0 && noise->missing_share == 0;
}

/* Log-normal, with a mean square of 1. */
static double draw_level(Rng *rng, double spread) {
    return exp(spread * (rng_normal(rng) - spread));
}

/* RNG 0 has the columns' levels, and RNG i + 1 the level of row i. */
static Rng level_rng(const SimulatedNoise *noise, uint64_t number) {
    return rng_open((RngKey){noise->seed, PURPOSE_RADII, number});
}

planted_status simulated_noise_draw_levels(SimulatedNoise *noise, Arena *arena,
                                           planted_error *error) {
    if (noise->column_spread == 0) return PLANTED_OK;
    float *levels = NEW(arena, float, noise->length);
    TRY(arena_check(arena, error));
    Rng rng = level_rng(noise, 0);
    for (int64_t j = 0; j < noise->length; j++)
        levels[j] = (float)draw_level(&rng, noise->column_spread);
    noise->column_levels = levels;
    return PLANTED_OK;
}

static int draw_poisson(Rng *rng, double rate) {
    int count = 0;
    double chance = exp(-rate), left = rng_uniform(rng);
    /* Rounding can leave the chances short of 1, so the loop also ends when they vanish. */
    while (left > chance && chance > 0) {
        left -= chance;
        chance *= rate / ++count;
    }
    return count;
}

static double draw_standardised(Rng *rng, NoiseLaw law, double parameter) {
    if (law == NOISE_COUNTS) return (draw_poisson(rng, parameter) - parameter) / sqrt(parameter);
    if (law == NOISE_BINARY)
        return ((rng_uniform(rng) < parameter) - parameter) / sqrt(parameter * (1 - parameter));
    const double normal = rng_normal(rng);
    return normal * sqrt((parameter - 2) / rng_chi_squared(rng, parameter));
}

void simulated_noise_draw_cells(const SimulatedNoise *noise, uint64_t number, float *cells,
                                int64_t count) {
    const RngKey key = {noise->seed, PURPOSE_NOISE, number};
    if (noise->law == NOISE_GAUSSIAN) {
        draw_normals(key, cells, count);
        return;
    }
    Rng rng = rng_open(key);
    for (int64_t j = 0; j < count; j++)
        cells[j] = (float)draw_standardised(&rng, noise->law, noise->parameter);
}

/* An autoregression of order 1. Its first cell has variance 1 already, so it starts stationary. */
static void correlate_along(const SimulatedNoise *noise, int axis, float *row) {
    const int64_t inner = shape_size_from(&noise->shape, axis + 1),
                  block = inner * noise->shape.extent[axis];
    const double innovation = sqrt(1 - square(noise->correlation));
    for (float *cells = row; cells < row + noise->length; cells += block)
        for (int64_t j = inner; j < block; j++)
            cells[j] = (float)(noise->correlation * cells[j - inner] + innovation * cells[j]);
}

void simulated_noise_draw_row(const SimulatedNoise *noise, uint64_t number, float *row) {
    simulated_noise_draw_cells(noise, number, row, noise->length);
    if (noise->correlation != 0) {
        const SpatialAxes axes = shape_spatial_axes(&noise->shape);
        for (int i = 0; i < axes.count; i++)
            correlate_along(noise, axes.axis[i], row);
    }
    if (noise->column_levels) times_f32(row, row, noise->column_levels, noise->length);
    if (noise->row_spread > 0) {
        Rng rng = level_rng(noise, number + 1);
        scale_f32(row, draw_level(&rng, noise->row_spread), row, noise->length);
    }
}

/* Gaps start independently, also before the row does, and may overlap. A cell is present if none of
 * `gap_length` places starts one, which makes every cell equally likely to be missing. */
void simulated_noise_cut_gaps(const SimulatedNoise *noise, uint64_t number, float *row) {
    if (noise->missing_share == 0) return;
    const double start_chance = 1 - pow(1 - noise->missing_share, 1 / (double)noise->gap_length);
    Rng rng = rng_open((RngKey){noise->seed, PURPOSE_SHUFFLE, number});
    for (int64_t j = 1 - noise->gap_length, gap_end = 0; j < noise->length; j++) {
        if (rng_uniform(&rng) < start_chance) gap_end = j + noise->gap_length;
        if (j >= 0 && j < gap_end) row[j] = NAN;
    }
}
