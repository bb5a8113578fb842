#include "spike/simulation/noise.h"

#include "base/numbers.h"
#include "base/text.h"
#include "linalg/vectors.h"
#include "random/stream.h"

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
        return BAD_CALL(error, "--noise-law '%.40s' needs %s", text, laws[law].rule);
    }
    return BAD_CALL(
        error, "--noise-law takes gaussian, student:DOF, counts:RATE or binary:RATE, not '%.40s'",
        text);
}

planted_status simulated_noise_read(const planted_options *options, Shape shape,
                                    SimulatedNoise *noise, planted_error *error) {
    const char *given_shape = planted_options_get(options, "shape");
    *noise = (SimulatedNoise){.seed = (uint64_t)option_integer(options, "seed"),
                              .correlation = option_number(options, "correlation"),
                              .row_spread = option_number(options, "row-spread"),
                              .column_spread = option_number(options, "column-spread"),
                              .missing_share = option_number(options, "missing-share"),
                              .gap_length = option_integer(options, "gap-length"),
                              .length = shape_size(&shape),
                              .shape = shape};
    if (given_shape &&
        !(shape_parse(given_shape, &noise->shape) && shape_size(&noise->shape) == noise->length))
        return BAD_CALL(error, "--shape %.60s does not hold the %" PRId64 " numbers of the spike",
                        given_shape, noise->length);
    if (option_given(options, "gap-length") && !option_given(options, "missing-share"))
        return BAD_CALL(error, "--gap-length applies only with --missing-share");
    if (noise->gap_length > noise->length)
        return BAD_CALL(error, "--gap-length must be at most the spike's length, %" PRId64,
                        noise->length);
    return read_law(planted_options_get(options, "noise-law"), noise, error);
}

bool simulated_noise_is_plain(const SimulatedNoise *noise) {
    return noise->law == NOISE_GAUSSIAN && noise->correlation == 0 && noise->row_spread == 0 &&
           noise->column_spread == 0 && noise->missing_share == 0;
}

/* Log-normal, with a mean square of 1. */
static double draw_level(Stream *stream, double spread) {
    return exp(spread * (stream_normal(stream) - spread));
}

/* Stream 0 has the columns' levels, and stream i + 1 the level of row i. */
static Stream level_stream(const SimulatedNoise *noise, uint64_t number) {
    return stream_open((StreamKey){noise->seed, PURPOSE_RADII, number});
}

planted_status simulated_noise_draw_levels(SimulatedNoise *noise, Arena *arena,
                                           planted_error *error) {
    if (noise->column_spread == 0) return PLANTED_OK;
    float *levels = NEW(arena, float, noise->length);
    TRY(arena_check(arena, error));
    Stream stream = level_stream(noise, 0);
    for (int64_t j = 0; j < noise->length; j++)
        levels[j] = (float)draw_level(&stream, noise->column_spread);
    noise->column_levels = levels;
    return PLANTED_OK;
}

static int draw_poisson(Stream *stream, double rate) {
    int count = 0;
    double chance = exp(-rate), left = stream_uniform(stream);
    /* Rounding can leave the chances short of 1, so the loop also ends when they vanish. */
    while (left > chance && chance > 0) {
        left -= chance;
        chance *= rate / ++count;
    }
    return count;
}

static double draw_standardised(Stream *stream, NoiseLaw law, double parameter) {
    if (law == NOISE_COUNTS) return (draw_poisson(stream, parameter) - parameter) / sqrt(parameter);
    if (law == NOISE_BINARY)
        return ((stream_uniform(stream) < parameter) - parameter) /
               sqrt(parameter * (1 - parameter));
    const double normal = stream_normal(stream);
    return normal * sqrt((parameter - 2) / stream_chi_squared(stream, parameter));
}

void simulated_noise_draw_cells(const SimulatedNoise *noise, uint64_t number, float *cells,
                                int64_t count) {
    const StreamKey key = {noise->seed, PURPOSE_NOISE, number};
    if (noise->law == NOISE_GAUSSIAN) {
        draw_normals(key, cells, count);
        return;
    }
    Stream stream = stream_open(key);
    for (int64_t j = 0; j < count; j++)
        cells[j] = (float)draw_standardised(&stream, noise->law, noise->parameter);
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
        Stream stream = level_stream(noise, number + 1);
        scale_f32(row, draw_level(&stream, noise->row_spread), row, noise->length);
    }
}

/* Gaps start independently, also before the row does, and may overlap. A cell is present if none of
 * `gap_length` places starts one, which makes every cell equally likely to be missing. */
void simulated_noise_cut_gaps(const SimulatedNoise *noise, uint64_t number, float *row) {
    if (noise->missing_share == 0) return;
    const double start_chance = 1 - pow(1 - noise->missing_share, 1 / (double)noise->gap_length);
    Stream stream = stream_open((StreamKey){noise->seed, PURPOSE_SHUFFLE, number});
    for (int64_t j = 1 - noise->gap_length, gap_end = 0; j < noise->length; j++) {
        if (stream_uniform(&stream) < start_chance) gap_end = j + noise->gap_length;
        if (j >= 0 && j < gap_end) row[j] = NAN;
    }
}
