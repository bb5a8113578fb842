/* Phase retrieval with a given number of samples for each dimension. */
#include "random/rng.h"
#include "retrieval/estimates.h"
#include "retrieval/limits.h"
#include "sweep/experiment.h"

enum { SQUARED_COSINE, RECOVERED };

static const Measure measures[] = {{"squared_cosine", MEASURE_PLAIN}, {"recovered", MEASURE_SHARE}};

/* A trial holds its inputs, of 4 bytes each. */
static const double entries_max = 1 << 30;

static int64_t rows_of(const RetrievalOptions *options) {
    return larger(1, llround(options->ratio * (double)options->dim));
}

static planted_status prepare(Sweep *sweep, Cell *cell, Batch *batch) {
    (void)sweep;
    TRY(batch_options(batch, 0, &retrieval_schema));
    TRY(options_check(batch->options[0], &retrieval_schema, batch->error));
    const RetrievalOptions *options = retrieval_options(batch->options[0]);
    const double entries = (double)rows_of(options) * (double)options->dim;
    cell->cost = entries * (options->method == RETRIEVAL_GAMP ? 60 : 20);
    cell->block = 1;
    return entries > entries_max
               ? BAD_CALL(batch->error, "its inputs would pass the limit of 2^30 numbers")
               : PLANTED_OK;
}

static planted_status run(Batch *batch) {
    TRY(batch_options(batch, 0, &retrieval_schema));
    const RetrievalOptions *options = retrieval_options(batch->options[0]);
    TRY(retrieval_trial(&(Retrieval){rows_of(options), options->dim, (uint64_t)options->seed,
                                     options->method == RETRIEVAL_GAMP, &batch->arena,
                                     batch->error},
                        &batch->rows[SQUARED_COSINE]));
    batch->rows[RECOVERED] = batch->rows[SQUARED_COSINE] >= square(STRONG_OVERLAP);
    return PLANTED_OK;
}

static planted_status predict(Batch *batch) {
    TRY(batch_options(batch, 0, &retrieval_schema));
    const RetrievalOptions *options = retrieval_options(batch->options[0]);
    batch->rows[SQUARED_COSINE] =
        (options->method == RETRIEVAL_GAMP ? gamp_limit : spectral_limit)(options->ratio);
    return PLANTED_OK;
}

const Experiment retrieval_experiment = {"phase-retrieval",
                                         "",
                                         {&retrieval_schema},
                                         measures,
                                         COUNT_OF(measures),
                                         "squared_cosine",
                                         "recovered",
                                         prepare,
                                         run,
                                         predict,
                                         NULL};
