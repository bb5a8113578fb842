/* A teacher y = F(z_1, ..., z_k) on orthonormal directions, and a student sum v_j act(w_j . x), on
 * Gaussian inputs (Saad and Solla). */
#ifndef PLANTED_TWO_LAYER_MODEL_H
#define PLANTED_TWO_LAYER_MODEL_H

#include "two_layer/schemas.h"
#include "two_layer/student.h"

/* The options of model.def. */
typedef struct {
    const char *teacher, *activation, *output_weights, *start_overlap;
    int64_t units, dim, steps, records; /* no units, and -1 steps, unless they are given */
    double label_noise, step, output_step, start_norm, goal;
} TwoLayerRequest;

#define TWO_LAYER_REQUEST(o)                                                                   \
    ((TwoLayerRequest){(o)->teacher, (o)->activation, (o)->output_weights, (o)->start_overlap, \
                       (o)->units, (o)->dim, GIVEN_OR(o, steps, -1), (o)->records,             \
                       (o)->label_noise, (o)->step, (o)->output_step, (o)->start_norm, (o)->goal})

/* It points into itself, so it must not move. */
typedef struct {
    const Job *job;
    Link teacher, activation;
    TwoLayerRule rule;
    Student start;
    bool has_random_start;
    double start_norm, teacher_energy, goal_risk;
    int64_t steps, records;
    const double *record_steps;
    TwoLayerPoints points; /* for the risks of runs */
} TwoLayer;

/* Also reports the setting. */
planted_status two_layer_open(const Job *job, TwoLayerRequest request, TwoLayer *model);

/* `trial` counts from 0. */
Student start_of_trial(const TwoLayer *model, int64_t trial);

/* The step at which risks that are `stride` apart reach the goal, or NaN. */
double step_at_goal(const TwoLayer *model, const double *risks, int64_t stride);

#endif
