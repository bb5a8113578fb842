#include "regression/online/table_sgd.h"

#include "linalg/dense.h"
#include "regression/model/summary.h"
#include "regression/online/streamed_table.h"

/* The schedule is a budget. The first stage must find the direction, so it takes at least 1000
 * samples for each column, passing over a short table many times. Each later stage is a quarter as
 * long, and takes a quarter of the step before it, which halves the noise in the direction. */
enum { STAGES = 4, SEARCH_SAMPLES_PER_COLUMN = 1000, LATER_STAGE_DIVISOR = 4 };
static const double stage_decay = 0.25;

/* Conventions that decide only a warning: an R^2 too small to be of use, and a mean square of the
 * inputs that puts the index at over twice, or under half, the scale that the link expects. */
static const double useless_r2 = 0.05, power_ratio_max = 4;

static planted_status run_stages(const Job *job, const Design *design, Learner *learner,
                                 int64_t *used) {
    const planted_table *whole = design->table->whole;
    const planted_matrix inputs = planted_matrix_f64(design->x, design->rows, design->width);
    const int64_t search = divide_up(SEARCH_SAMPLES_PER_COLUMN * design->width,
                                     whole ? whole->rows : design->rows),
                  settle = divide_up(search, LATER_STAGE_DIVISOR);
    const int64_t passes = search + (STAGES - 1) * settle;
    int64_t *order = NEW(job->scratch, int64_t, design->rows);
    TRY(job_memory(job));
    Rng rng = rng_open((RngKey){job->seed, PURPOSE_SHUFFLE, 0});
    for (int64_t pass = 0; pass < passes; pass++) {
        int64_t stage = pass < search ? 0 : 1 + (pass - search) / settle;
        double decay = pow(stage_decay, (double)stage);
        if (whole) {
            TRY(stream_rows(job, design, learner, &rng, decay, used));
            continue;
        }
        rng_permutation(&rng, order, design->rows); /* files are often sorted */
        for (int64_t i = 0; i < design->rows; i++)
            learner_take(learner, &inputs, order[i], design->y[order[i]], decay);
        TRY(job_progress(job, "fitting", (double)(pass + 1) / (double)passes));
    }
    learner_flush(learner);
    result_number(job->result, &index_keys.step,
                  learner->step / (learner->scales_step ? learner->power : 1));
    result_number(job->result, &index_keys.data_passes, (double)passes);
    return PLANTED_OK;
}

static planted_status complete_model(const Job *job, const Design *design, const double *direction,
                                     double *index, planted_model *model) {
    const double span_min = 1e-6; /* even a constant index needs a range */
    const double freedom = (double)(design->width - 1);
    TermSummary term = {direction, .centers = NEW(job->scratch, double, design->width)};
    const FitSummary fit = {.terms = &term,
                            .term_count = 1,
                            .index = index,
                            .freedom = freedom,
                            .direction_freedom = freedom,
                            .held_out_error = NAN};
    Curve *curve = &term.curve;
    TRY(job_memory(job));
    matrix_vector(design->x, design->rows, design->width, AS_IS, direction, index);
    *curve = (Curve){&model->terms->link, 1, index[0], index[0] + span_min,
                     .coefficients = {[CURVE_GAIN] = 1, [CURVE_STRETCH] = 1}};
    for (int64_t i = 0; i < design->rows; i++) {
        curve->low = fmin(curve->low, index[i]);
        curve->high = fmax(curve->high, index[i]);
    }
    curve->seen_low = curve->low;
    curve->seen_high = curve->high;
    TRY(model_complete(job, design, &fit, model));
    if (number_in(job->result, &index_keys.r2) < useless_r2)
        result_warn(job->result,
                    "the link as given explains next to "
                    "nothing; " OPTION("method auto") " would also fit its scale and shift");
    return PLANTED_OK;
}

/* The direction, among the learner's starts, with the least squared error. `index` is workspace. */
static planted_status choose_start(const Job *job, const Design *design, const Learner *learner,
                                   double *index, double *direction) {
    double *candidate = NEW(job->scratch, double, design->width), least = INFINITY;
    TRY(job_memory(job));
    for (int start = 0; start < RNG_LANES; start++) {
        double error = 0;
        learner_direction(learner, start, candidate);
        matrix_vector(design->x, design->rows, design->width, AS_IS, candidate, index);
        for (int64_t i = 0; i < design->rows; i++)
            error += square(design->y[i] - link_at(&learner->link, index[i], NULL));
        if (!(error < least)) continue;
        least = error;
        COPY(direction, candidate, design->width);
    }
    if (isinf(least))
        return BAD_DATA(
            job->error,
            "the link is undefined or overflows on this table, in every direction tried");
    return PLANTED_OK;
}

planted_status table_sgd(const Job *job, const IndexOptions *options, const Design *design,
                         planted_model *model) {
    Learner learner;
    double *direction = result_new_vector(job->result, &index_keys.direction, design->width),
           *index = NEW(job->scratch, double, design->rows);
    int64_t used = design->rows;
    TRY(learner_begin(&learner, options->link, design->width, options->step, job->seed,
                      job->scratch, job->error));
    TRY(job_memory(job));
    TRY(run_stages(job, design, &learner, &used));
    TRY(choose_start(job, design, &learner, index, direction));
    if (learner.scales_step &&
        (learner.power < 1 / power_ratio_max || learner.power > power_ratio_max))
        result_warn(job->result,
                    "sgd takes the columns as they are, and their mean square is %.3g, far from "
                    "the 1 that it expects",
                    learner.power);
    TRY(complete_model(job, design, direction, index, model));
    result_number(job->result, &index_keys.rows, (double)used);
    if (design->table->whole)
        result_number(job->result, &index_keys.rows_dropped,
                      (double)(design->table->whole->rows - used));
    return PLANTED_OK;
}
