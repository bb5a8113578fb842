#include "regression/inference/identification.h"

#include "regression/inference/signal.h"

#include <stdlib.h>

/* A column with more values is all but continuous, and a smooth curve through its clumps is no
 * accident. A curve with the freedom to give each clump a tooth of its own is, up to the second
 * count. */
enum { FEW_VALUES = 5, VALUES_MAX = 32, TOOTHED_FREEDOM = 12 };

/* Along the sorted index, a term changes its value wherever its clumps overlap. They are apart if
 * it does so under this share as often as in a random order. Two normal clumps reach that when they
 * are about 3.5 standard deviations apart. */
static const double overlap_share_min = 0.12;

/* Teeth need only some of the clumps to lie apart. */
static const double toothed_overlap_share_min = 0.8;

typedef struct {
    int64_t group; /* the first that was seen, counted from 1 */
    bool has_others, has_events, has_failures;
} Level;

static Support support_of(const Level *level, FamilyTraits traits) {
    if (level->group == 0) return SUPPORTED;
    if (traits.is_discrete && (!level->has_events || (traits.is_binary && !level->has_failures)))
        return SEPARATED;
    return level->has_others ? SUPPORTED : IN_ONE_GROUP;
}

planted_status find_support(const Job *job, const Design *design, const Response *response,
                            Support *supports) {
    const FamilyTraits traits = family_traits(response->family);
    Level *levels = NEW(job->scratch, Level, design->width + 1);
    TRY(job_memory(job));
    for (int64_t first = 0, end = 0; first < design->width; first = end) {
        end = column_end(design, first);
        if (!term_is_binary(design, design->terms + first)) continue;
        Level *baseline = ZERO(levels + design->width, 1);
        for (int64_t i = 0; i < design->rows; i++) {
            /* The terms are centred, so the higher value is the positive one. */
            Level *level = baseline;
            for (int64_t j = first; j < end; j++)
                if (design->x[i * design->width + j] > 0) level = levels + j;
            if (level->group == 0) level->group = group_of(response, i) + 1;
            level->has_others |= level->group != group_of(response, i) + 1;
            level->has_events |= response->y[i] > 0;
            level->has_failures |= response->y[i] < 1;
        }
        for (int64_t j = first; j < end; j++)
            supports[j] =
                (Support)larger(support_of(levels + j, traits), support_of(baseline, traits));
    }
    return PLANTED_OK;
}

typedef struct {
    double index; /* it comes first, because `ascending` sorts by it */
    int64_t row;
} Point;

/* Changes of value along the points, as a share of those in a random order. Infinite if there are
 * too many values, or only one. */
static double overlap_share(const Design *design, int64_t term, const Point *points, int64_t count,
                            int *value_count) {
    double values[VALUES_MAX], tallies[VALUES_MAX] = {0}, changes = 0;
    int known = 0;
    for (int64_t i = 0, before = 0; i < count; i++) {
        const double value = design->x[points[i].row * design->width + term];
        int k = 0;
        while (k < known && values[k] != value)
            k++;
        if (k == VALUES_MAX) return INFINITY;
        if (k == known) values[known++] = value;
        tallies[k]++;
        changes += k != before;
        before = k;
    }
    *value_count = known;
    /* Clumps that lie apart still change once between each two. */
    return known > 1 ? (changes - (known - 1)) /
                           ((double)count - dot(tallies, tallies, known) / (double)count)
                     : INFINITY;
}

/* A lone row at an end of the index is no clump. */
static bool is_common(const Design *design, int64_t term) {
    enum { CLUMP_ROWS_MIN = 5 };
    int64_t above = 0;
    for (int64_t i = 0; i < design->rows; i++)
        above += design->x[i * design->width + term] > 0;
    return smaller(above, design->rows - above) >= CLUMP_ROWS_MIN;
}

planted_status find_splitting_term(const Design *design, const Estimate *e, const Term **term) {
    const int64_t sampled = smaller(design->rows, TESTED_ROWS);
    Point *points = NEW(e->sample.job->scratch, Point, sampled);
    double least = INFINITY;
    int64_t count = 0;
    *term = NULL;
    TRY(job_memory(e->sample.job));
    if (!curve_is_spline(&smooth_of(e)->curve) || e->sample.x.rank == 1) return PLANTED_OK;
    for (int64_t i = 0; i < sampled; i++) {
        const int64_t row = i * design->rows / sampled;
        points[i] = (Point){estimate_index(e, design->x + row * design->width), row};
    }
    qsort(points, (size_t)sampled, sizeof *points, ascending);
    for (int64_t i = 0; i < sampled; i++)
        if (count == 0 || points[i].index != points[count - 1].index) points[count++] = points[i];
    for (int64_t j = design->linear_width; j < design->width; j++) {
        int values = 0;
        const double share = overlap_share(design, j, points, count, &values),
                     limit = values <= FEW_VALUES                      ? overlap_share_min
                             : smooth_of(e)->freedom > TOOTHED_FREEDOM ? toothed_overlap_share_min
                                                                       : 0;
        if (!(share < fmin(least, limit)) || !is_common(design, j)) continue;
        least = share;
        *term = design->terms + j;
    }
    return PLANTED_OK;
}
