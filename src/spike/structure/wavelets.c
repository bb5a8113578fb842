/* An array is filtered as one circular line, in which a step along an axis is a fixed lag. An
 * image's rows then join end to end, which suits its borders no worse than joining each to itself.
 */
#include "spike/structure/wavelets.h"

#include "base/numbers.h"
#include "linalg/vectors.h"

enum { TAPS_MAX = 8, SPLITS_MAX = 64 };

/* An axis is halved while it has this many places. Fewer would leave too few to learn a law from,
 * and such an axis may hold channels. */
enum { SPLIT_EXTENT_MIN = 8 };

/* Each band costs time, so no more axes are split than a volume has. */
enum { SPLIT_AXES_MAX = 3 };

/* The low-pass filters, scaled to sum to 1. */
static const struct {
    int taps;
    float low[TAPS_MAX];
} filters[WAVELET_COUNT] = {{2, {0.5f, 0.5f}},
                            {8,
                             {-0.05357445f, -0.02095548f, 0.35186953f, 0.56832912f, 0.21061727f,
                              -0.07015881f, -0.00891235f, 0.02278517f}}};

/* One division of a band into its low and high frequencies along an axis. */
typedef struct {
    int64_t lag;
    int level_end; /* the first split of the next level */
} Split;

struct Wavelets {
    WaveletKind kind;
    const MeansModel *model;
    int64_t length;
    int split_count;
    Split splits[SPLITS_MAX];
    double noise[SPLITS_MAX << SPLIT_AXES_MAX]; /* each band's variance; 0 for white noise */
};

/* One walk down the tree of bands and back. */
typedef struct {
    const Wavelets *wavelets;
    double *measured; /* if not NULL, the walk only adds each band's mean square to this */
    int band;
    double freedom;
} Walk;

/* out[i] += the sum over taps t of weights[t] in[i + t lag], round the circle. */
static void add_filtered(int64_t n, const float *in, int64_t lag, int taps, const float *weights,
                         float *twice, float *out) {
    int32_t starts[TAPS_MAX];
    for (int t = 0; t < taps; t++)
        starts[t] = (int32_t)((t * lag % n + n) % n);
    COPY(twice, in, n);
    COPY(twice + n, in, n);
    kernels()->add_rows(&(Rows){twice, taps, n, 1}, starts, weights, out);
}

/* White noise leaves a share 2^-depth of its variance in a band, which also spans that share of the
 * dimensions.  */
static void shrink_band(Walk *walk, int depth, float *band, float *variances) {
    const Wavelets *w = walk->wavelets;
    const int64_t n = w->length;
    if (walk->measured) {
        walk->measured[walk->band++] += dot_f32(band, band, n) / (double)n;
        return;
    }
    const double share = ldexp(1, -depth), measured = w->noise[walk->band++],
                 noise = measured > 0 ? measured : share;
    scale_f32(band, 1 / sqrt(noise), band, n);
    walk->freedom += share * shrink_means(w->model, band, n, share, variances);
    scale_f32(band, sqrt(noise), band, n);
    scale_f32(variances, noise, variances, n);
}

/* Denoises a band that has been through `depth` splits, and is still to go through those before
 * `end`. Only the lowest band of a level goes on to the next. */
static void descend(Walk *walk, int depth, int end, float *band, float *variances, float *work) {
    const Wavelets *w = walk->wavelets;
    if (depth == end) {
        shrink_band(walk, depth, band, variances);
        return;
    }
    const int64_t n = w->length, lag = w->splits[depth].lag;
    const int taps = filters[w->kind].taps;
    const float *low = filters[w->kind].low;
    float *whole = COPY(work, band, n), *half = work + n, *half_variances = work + 2 * n,
          *rest = work + 3 * n;
    ZERO(band, n);
    ZERO(variances, n);
    for (int high = 0; high < 2; high++) {
        float weights[TAPS_MAX], shares[TAPS_MAX];
        for (int t = 0; t < taps; t++) {
            weights[t] = !high ? low[t] : t % 2 ? -low[taps - 1 - t] : low[taps - 1 - t];
            shares[t] = 2 * weights[t] * weights[t];
        }
        add_filtered(n, whole, lag, taps, weights, rest, ZERO(half, n));
        descend(walk, depth + 1, high ? w->splits[depth].level_end : end, half, half_variances,
                rest);
        if (walk->measured) continue;
        add_filtered(n, half, -lag, taps, weights, rest, band);
        add_filtered(n, half_variances, -lag, taps, shares, rest, variances);
    }
}

static void list_splits(const Shape *shape, Wavelets *w) {
    for (int level = 0, first = -1; first < w->split_count; level++) {
        first = w->split_count;
        for (int axis = 0; axis < shape->axes && w->split_count - first < SPLIT_AXES_MAX; axis++)
            if (shape->extent[axis] >> level >= SPLIT_EXTENT_MIN)
                w->splits[w->split_count++].lag =
                    shape_size_from(shape, axis + 1) * (INT64_C(1) << level);
        for (int i = first; i < w->split_count; i++)
            w->splits[i].level_end = w->split_count;
    }
}

int wavelet_bands(const Wavelets *w) {
    int count = 1;
    for (int first = 0; first < w->split_count; first = w->splits[first].level_end)
        count += (1 << (w->splits[first].level_end - first)) - 1;
    return count;
}

int64_t wavelets_work_size(const Wavelets *w) {
    return w->split_count ? (3 * w->split_count + 2) * w->length : 0;
}

Wavelets *wavelets_create(Arena *arena, WaveletKind kind, const Shape *shape,
                          const MeansModel *model, Rows noise) {
    const int64_t n = shape_size(shape);
    Wavelets *w = NEW(arena, Wavelets, 1);
    if (!w) return NULL;
    w->kind = kind;
    w->model = model;
    w->length = n;
    list_splits(shape, w);
    if (noise.count == 0) return w;
    const ArenaBlock *mark = arena->newest;
    float *work = NEW(arena, float, 2 * n + wavelets_work_size(w));
    if (!work) return NULL;
    for (int64_t i = 0; i < noise.count; i++)
        descend(&(Walk){w, .measured = w->noise}, 0, w->split_count,
                COPY(work, noise.data + i * noise.stride, n), work + n, work + 2 * n);
    rescale(w->noise, 1 / (double)noise.count, COUNT_OF(w->noise));
    arena_rewind(arena, mark);
    return w;
}

double wavelets_denoise(const Wavelets *w, float *signal, float *variances, float *work) {
    Walk walk = {.wavelets = w};
    descend(&walk, 0, w->split_count, signal, variances, work);
    return walk.freedom;
}
