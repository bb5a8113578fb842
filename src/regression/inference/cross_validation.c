#include "regression/inference/cross_validation.h"

#include "random/rng.h"
#include "special/tails.h"

/* The usual compromise between the time taken and the share of rows that each fit loses. */
enum { FOLDS = 5 };

/* A stepwise fit is the least stable, and has no standard errors. By convention it wins only if the
 * others' errors are a tenth larger. */
static const double stepwise_handicap = 1.1;

/* Each row's response and predictions, less the mean of the rows that its fit was trained on. */
typedef struct {
    double *responses, *predictions[STRATEGY_COUNT];
} HeldOut;

static planted_status predict_fold(const Dataset *dataset, const ValidationPlan *plan,
                                   const int64_t *folds, int fold, const HeldOut *held_out) {
    Arena *arena = dataset->job->scratch;
    const ArenaBlock *mark = arena->newest;
    int64_t *training = NEW(arena, int64_t, dataset->rows), count = 0;
    double *coefficients = NEW(arena, double, dataset->width);
    TRY(job_memory(dataset->job));
    for (int64_t i = 0; i < dataset->rows; i++)
        if (folds[i] != fold) training[count++] = i;
    Sample sample;
    TRY(sample_whiten(dataset, (Subset){training, NULL, count, dataset->width}, &sample));
    const double mean = mean_of(sample.response.y, count);
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        if (!plan->tries[strategy]) continue;
        Estimate estimate = {strategy, plan->random_rounds, .coefficients = coefficients};
        TRY(estimate_direction(dataset, &sample, &estimate));
        for (int64_t i = 0; i < dataset->rows; i++) {
            if (folds[i] != fold) continue;
            held_out->predictions[strategy][i] = estimate_mean(dataset, &estimate, i) - mean;
            held_out->responses[i] = dataset->y[i] - mean;
        }
    }
    arena_rewind(arena, mark);
    return PLANTED_OK;
}

static void assign_folds(const Dataset *dataset, int64_t *folds) {
    Rng rng = rng_open((RngKey){dataset->job->seed, PURPOSE_SHUFFLE, 0});
    rng_permutation(&rng, folds, dataset->rows);
    for (int64_t i = 0; i < dataset->rows; i++)
        folds[i] %= FOLDS;
}

/* For a linear smoother H, the statistic is the sum of H_ij y_i y_j over rows in different folds.
 * Summing squares row by row treats the terms (i, j) and (j, i) as independent, but they share the
 * product y_i y_j. So the true variance is up to twice that sum, and exactly twice if H is
 * symmetric.
 */
double held_out_p_value(const double *predictions, const double *responses, int64_t rows) {
    double variance = 0;
    for (int64_t i = 0; i < rows; i++)
        variance += square(predictions[i] * responses[i]);
    return variance > 0 ? normal_tail(dot(predictions, responses, rows) / sqrt(2 * variance)) : 1;
}

static double mean_squared_error(const double *predictions, const double *responses, int64_t n) {
    double sum = 0;
    for (int64_t i = 0; i < n; i++)
        sum += square(predictions[i] - responses[i]);
    return sum / (double)n;
}

static Validation choose_winner(const ValidationPlan *plan, const HeldOut *held_out, int64_t n) {
    const double *responses = held_out->responses;
    Validation best = {STRATEGY_SEARCH, .mean_squared_error = NAN};
    double least = INFINITY;
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        if (!plan->tries[strategy]) continue;
        const double error = mean_squared_error(held_out->predictions[strategy], responses, n),
                     handicapped = error * (strategy == STRATEGY_STEPWISE ? stepwise_handicap : 1);
        if (handicapped >= least) continue;
        least = handicapped;
        best = (Validation){strategy, .mean_squared_error = error};
    }
    best.r2 = 1 - best.mean_squared_error * (double)n / dot(responses, responses, n);
    best.p_value = held_out_p_value(held_out->predictions[best.winner], responses, n);
    return best;
}

planted_status cross_validate(const Dataset *dataset, ValidationPlan plan, Validation *validation) {
    const Job *job = dataset->job;
    HeldOut held_out = {.responses = NEW(job->scratch, double, dataset->rows)};
    int64_t *folds = NEW(job->scratch, int64_t, dataset->rows);
    for (int i = 0; i < STRATEGY_COUNT; i++)
        held_out.predictions[i] = NEW(job->scratch, double, dataset->rows);
    TRY(job_memory(job));
    assign_folds(dataset, folds);
    for (int fold = 0; fold < FOLDS; fold++)
        TRY(predict_fold(dataset, &plan, folds, fold, &held_out));
    *validation = choose_winner(&plan, &held_out, dataset->rows);
    return PLANTED_OK;
}
