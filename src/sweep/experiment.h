/* What a sweep can run. */
#ifndef PLANTED_SWEEP_EXPERIMENT_H
#define PLANTED_SWEEP_EXPERIMENT_H

#include "sweep/sweep.h"

/* Some trials of one cell, on one thread. What a batch holds is released after it. */
typedef struct {
    const Sweep *sweep;
    const Cell *cell;
    int64_t first, count;
    double *rows; /* start as NaN */
    planted_error *error;
    Worker *worker;  /* NULL while cells are checked */
    double reported; /* the share of the batch */
    Arena arena;
    planted_options *options[2];
    planted_result *results[2];
    planted_prior *prior;
    planted_table *table;
} Batch;

struct Experiment {
    const char *name;
    /* Its settings are its own, as in "a|b", and the options of its jobs that may be swept. */
    const char *own_settings;
    const Schema *jobs[2];
    const Measure *measures;
    int measure_count;
    const char *curve_measure, *phase_measure; /* what figures show by default */
    /* Checks the cell without running a trial. */
    planted_status (*prepare)(Sweep *sweep, Cell *cell, Batch *batch);
    planted_status (*run)(Batch *batch);
    /* Fills in the measures that theory predicts. */
    planted_status (*predict)(Batch *batch);
    const char *recorded; /* what its trials can record over time, or NULL */
};

extern const Experiment sgd_experiment, spike_experiment, index_experiment, two_layer_experiment,
    retrieval_experiment;

/* As in "a|b". NULL if memory runs out. */
const char *experiment_settings(const Experiment *experiment, Arena *arena);

/* Options whose messages name them as a spec does. NULL if memory runs out. */
planted_options *spec_options(const Schema *schema);

/* Keeps a job's options in a slot, with the cell's values. The job uses one thread, and stops when
 * the sweep does. If it has a seed, that becomes the batch's own. */
planted_status batch_options(Batch *batch, int slot, const Schema *schema);
void batch_release(Batch *batch);

/* Sets the cell's steps, and the records that all cells must share. */
planted_status cell_records(Sweep *sweep, Cell *cell, int64_t steps, int64_t records);

/* Keeps the sweep's records from a matrix with a column for each of the batch's trials. */
void batch_keep_records(const Batch *batch, planted_matrix records);

/* Repeats a job's warnings under the cell's name, for the first few cells that have any. */
void pass_on_warnings(Sweep *sweep, const Cell *cell, const planted_result *result);

/* A seed of 53 bits for part `number` of whatever has `seed`. */
uint64_t derived_seed(uint64_t seed, int64_t number);

/* A file that the spec names, read once however many cells do. */
struct InputFile {
    InputFile *next;
    const char *name;
    const Cell *cell;                         /* the first to name it */
    uint32_t checksum, checksum_with_weights; /* the second covers an ONNX model's external data */
    planted_prior *prior;
    planted_array *array;
};

/* Reads the cell's "prior" as a prior, or another key's file as an array. NULL if it is unset. */
planted_status cell_file(Sweep *sweep, const Cell *cell, const char *key, const InputFile **found);

/* The cosine, in size, of a result's vector with another of the same length. */
double cosine_with(const planted_result *result, const VectorKey *key, const double *truth);

#endif
