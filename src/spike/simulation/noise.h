/* The noise of simulated data: its law, correlation, levels and missing cells. */
#ifndef PLANTED_SPIKE_SIMULATION_NOISE_H
#define PLANTED_SPIKE_SIMULATION_NOISE_H

#include "base/arena.h"
#include "base/shape.h"
#include "spike/schemas.h"

typedef enum { NOISE_GAUSSIAN, NOISE_STUDENT, NOISE_COUNTS, NOISE_BINARY } NoiseLaw;

typedef struct {
    uint64_t seed;
    NoiseLaw law;
    double parameter; /* Student's degrees of freedom, or the rate */
    double correlation, row_spread, column_spread, missing_share;
    int64_t gap_length, length;
    Shape shape;
    const float *column_levels; /* NULL while they are even */
} SimulatedNoise;

/* Checks and reads the options of `simulate spike`. `shape` is a sample's, unless they give one. */
planted_status simulated_noise_read(const SpikeSimulateOptions *options, Shape shape,
                                    SimulatedNoise *noise, planted_error *error);

/* Whether it is white, Gaussian, even and complete, as the theory assumes. */
bool simulated_noise_is_plain(const SimulatedNoise *noise);

/* Comes before the first row is drawn. */
planted_status simulated_noise_draw_levels(SimulatedNoise *noise, Arena *arena,
                                           planted_error *error);

/* Independent draws of the law for row `number`, with mean 0 and variance 1. */
void simulated_noise_draw_cells(const SimulatedNoise *noise, uint64_t number, float *cells,
                                int64_t count);

/* A whole sample's noise. Its variance is 1, on average over the levels. */
void simulated_noise_draw_row(const SimulatedNoise *noise, uint64_t number, float *row);

/* Writes NaN in the row's missing cells. */
void simulated_noise_cut_gaps(const SimulatedNoise *noise, uint64_t number, float *row);

#endif
