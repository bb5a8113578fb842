/* Chooses the examples that validate a fit. Those of one source, such as a person, resemble each
 * other more than a new signal will, so a source must not lie on both sides. */
#include "base/matrix.h"
#include "linalg/vectors.h"
#include "prior/fit/examples.h"
#include "prior/schemas.h"

#include <float.h>
#include <stdlib.h>

enum {
    /* Four runs in each fold. A source no longer than a run stays whole, while each of up to ten
     * sorted classes spans two runs, and so is never held out altogether. */
    RUNS = 4 * FOLDS,
    GAPS_PER_RUN = 10, /* the gaps then cost a fold 4% of the rows */
    ALL_FOLDS = (1 << FOLDS) - 1
};

/* Independent rows pass this z-score once in 700 sets, and then lose only time. */
static const double neighbour_z_min = 3;

/* In blocks of B rows, the autocovariance at a lag is 1 - lag / B of the neighbours'. This share at
 * the lag of one run means fewer than 15 blocks, so that a quarter of the cuts fall inside one. */
static const double long_block_share = 0.25;

static Roles held_out_in(int64_t fold) {
    return (Roles){.trains = (uint8_t)(ALL_FOLDS ^ 1 << fold), .validates = (uint8_t)(1 << fold)};
}

/* The examples are in a random order already. */
static void hold_out_rows(Examples *e) {
    const int64_t trained = e->count - smaller(HELD_OUT_MAX, e->count / FOLDS);
    for (int64_t i = 0; i < e->count; i++)
        e->roles[i] = (Roles){.trains = i < trained, .validates = i >= trained};
    e->folds = 1;
}

/* The examples in the caller's order. */
typedef struct {
    const Examples *examples;
    int64_t *places;
    float *mean, *scratch; /* `scratch` holds two rows */
} Sequence;

static const float *row_at(const Sequence *s, int64_t position) {
    return s->examples->rows + s->places[position] * s->examples->length;
}

static planted_status restore_order(const Job *job, const Examples *e, int64_t given, Sequence *s) {
    *s = (Sequence){e, NEW(job->scratch, int64_t, given), NEW(job->scratch, float, e->length),
                    NEW(job->scratch, float, 2 * e->length)};
    TRY(job_memory(job));
    for (int64_t i = 0; i < e->count; i++) {
        s->places[e->origins[i]] = i + 1; /* 0 marks a row that was left out */
        add_scaled_f32(s->mean, 1 / (double)e->count, e->rows + i * e->length, e->length);
    }
    for (int64_t row = 0, kept = 0; row < given; row++)
        if (s->places[row]) s->places[kept++] = s->places[row] - 1;
    return PLANTED_OK;
}

typedef struct {
    double mean, z;
} Autocovariance;

/* The covariance of rows `lag` apart, summed over the columns. */
static Autocovariance autocovariance_at(const Sequence *s, int64_t lag) {
    const int64_t n = s->examples->length, pairs = s->examples->count - lag;
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < pairs; i++) {
        mix_f32(s->scratch, 1, row_at(s, i), -1, s->mean, n);
        mix_f32(s->scratch + n, 1, row_at(s, i + lag), -1, s->mean, n);
        const double product = dot_f32(s->scratch, s->scratch + n, n);
        sum += product;
        squares += square(product);
    }
    const double mean = sum / (double)pairs;
    /* Identical rows differ from their mean by its rounding alone. */
    return (Autocovariance){mean, mean > FLT_EPSILON ? sum / sqrt(squares) : 0};
}

/* The position in [first, end) where the `window` rows before differ most from those after. */
static int64_t change_point(const Sequence *s, int64_t first, int64_t end, int64_t window) {
    const int64_t n = s->examples->length;
    float *contrast = s->scratch;
    ZERO(contrast, n);
    for (int64_t i = 0; i < window; i++) {
        add_scaled_f32(contrast, 1, row_at(s, first + i), n);
        add_scaled_f32(contrast, -1, row_at(s, first - 1 - i), n);
    }
    int64_t best = first;
    double most = dot_f32(contrast, contrast, n);
    for (int64_t at = first; at + 1 < end; at++) {
        add_scaled_f32(contrast, 1, row_at(s, at + window), n);
        add_scaled_f32(contrast, -2, row_at(s, at), n);
        add_scaled_f32(contrast, 1, row_at(s, at - window), n);
        const double energy = dot_f32(contrast, contrast, n);
        if (energy > most) best = at + 1;
        most = fmax(most, energy);
    }
    return best;
}

/* Each cut moves up to half a run, to where the source most likely changes. A gap beside it covers
 * a cut that misses, and sources that drift into each other. */
static void hold_out_runs(const Sequence *s, Examples *e) {
    const int64_t count = e->count, gap = count / RUNS / GAPS_PER_RUN,
                  window = larger(1, count / RUNS / 4);
    int64_t cuts[RUNS + 1] = {[RUNS] = count};
    for (int64_t run = 1; run < RUNS; run++)
        cuts[run] = change_point(s, divide_up((2 * run - 1) * count / 2, RUNS),
                                 divide_up((2 * run + 1) * count / 2, RUNS), window);
    for (int64_t i = 0; i < count; i++)
        e->roles[i] = (Roles){.trains = ALL_FOLDS};
    for (int64_t run = 0; run < RUNS; run++) {
        const Roles held = held_out_in(run % FOLDS);
        for (int64_t i = larger(0, cuts[run] - gap); i < smaller(count, cuts[run + 1] + gap); i++) {
            e->roles[s->places[i]].trains &= held.trains;
            if (i >= cuts[run] && i < cuts[run + 1])
                e->roles[s->places[i]].validates = held.validates;
        }
    }
    e->folds = FOLDS;
    e->share_sources = true;
}

static planted_status hold_out_by_order(const Job *job, int64_t given, Examples *e) {
    Sequence s;
    TRY(restore_order(job, e, given, &s));
    bool runs = prior_fit_options(job->options)->hold_out == HOLD_OUT_RUNS;
    if (prior_fit_options(job->options)->hold_out == HOLD_OUT_AUTO) {
        const Autocovariance neighbours = autocovariance_at(&s, 1);
        runs = neighbours.z > neighbour_z_min;
        if (runs &&
            autocovariance_at(&s, e->count / RUNS).mean > long_block_share * neighbours.mean) {
            result_warn(
                job->result,
                "the examples come in a few long blocks, which are taken for classes that "
                "new signals share; if they are sources, such as people, give " OPTION("groups"));
            runs = e->count < PLENTY;
        }
    }
    if (runs)
        hold_out_runs(&s, e);
    else
        hold_out_rows(e);
    result_text(job->result, &prior_fit_keys.hold_out, runs ? "runs" : "rows");
    return PLANTED_OK;
}

typedef struct {
    double label;
    int64_t example, group_size, group_first;
} Member;

static int by_label(const void *a, const void *b) {
    const Member *x = a, *y = b;
    const int order = ascending(&x->label, &y->label);
    return order ? order : (x->example > y->example) - (x->example < y->example);
}

/* Ties go by the examples' random order, so the labels' own values decide nothing. */
static int largest_group_first(const void *a, const void *b) {
    const Member *x = a, *y = b;
    if (x->group_size != y->group_size) return x->group_size > y->group_size ? -1 : 1;
    return (x->group_first > y->group_first) - (x->group_first < y->group_first);
}

static double label_of(const planted_matrix *groups, int64_t row) {
    return planted_matrix_at(groups, row / groups->columns, row % groups->columns);
}

static planted_status check_groups(const Job *job, const planted_matrix *groups, int64_t given) {
    TRY(matrix_check(groups, "the groups", job->error));
    if (prior_fit_options(job->options)->given.hold_out)
        return BAD_CALL(job->error, OPTION("hold-out") " does not apply with " OPTION("groups"));
    if (groups->rows > 1 && groups->columns > 1)
        return BAD_DATA(job->error,
                        "the groups must be one label for each example, not a table of %" PRId64
                        " x %" PRId64,
                        groups->rows, groups->columns);
    if (groups->rows * groups->columns != given)
        return BAD_DATA(job->error, "there are %" PRId64 " group labels for %" PRId64 " examples",
                        groups->rows * groups->columns, given);
    for (int64_t row = 0; row < given; row++)
        if (isnan(label_of(groups, row)))
            return BAD_DATA(job->error, "example %" PRId64 " has no group label", row + 1);
    return PLANTED_OK;
}

/* Each group in turn, from the largest, joins the fold that has fewest examples. */
static planted_status hold_out_groups(const Job *job, const planted_matrix *groups, Examples *e) {
    Member *members = NEW(job->scratch, Member, e->count);
    TRY(job_memory(job));
    for (int64_t i = 0; i < e->count; i++)
        members[i] = (Member){label_of(groups, e->origins[i]), .example = i};
    qsort(members, (size_t)e->count, sizeof *members, by_label);
    int64_t count = 0, sizes[FOLDS] = {0};
    for (int64_t first = 0, end = 0; first < e->count; first = end, count++) {
        while (end < e->count && members[end].label == members[first].label)
            end++;
        for (int64_t i = first; i < end; i++) {
            members[i].group_size = end - first;
            members[i].group_first = members[first].example;
        }
    }
    qsort(members, (size_t)e->count, sizeof *members, largest_group_first);
    if (count < 2)
        return BAD_DATA(job->error, "all examples are in one group, so none can be held out");
    if (e->count - members[0].group_size < EXAMPLES_MIN / 2)
        return BAD_DATA(job->error,
                        "at least %d examples must lie outside the largest group, and %" PRId64
                        " do",
                        EXAMPLES_MIN / 2, e->count - members[0].group_size);
    for (int64_t i = 0, fold = 0; i < e->count; i++) {
        if (i > 0 && members[i].group_first != members[i - 1].group_first)
            for (int other = 0; other < FOLDS; other++)
                if (sizes[other] < sizes[fold]) fold = other;
        sizes[fold]++;
        e->roles[members[i].example] = held_out_in(fold);
    }
    if (count < FOLDS)
        result_warn(job->result,
                    "with %" PRId64 " groups, the misfit on a new one is a rough guess", count);
    e->folds = (int)smaller(count, FOLDS);
    e->share_sources = true;
    result_text(job->result, &prior_fit_keys.hold_out, "groups");
    result_number(job->result, &prior_fit_keys.groups, (double)count);
    return PLANTED_OK;
}

planted_status plan_hold_out(const Job *job, const planted_matrix *groups, int64_t given,
                             Examples *examples) {
    examples->roles = NEW(job->scratch, Roles, examples->count);
    TRY(job_memory(job));
    if (!groups) return hold_out_by_order(job, given, examples);
    TRY(check_groups(job, groups, given));
    return hold_out_groups(job, groups, examples);
}
