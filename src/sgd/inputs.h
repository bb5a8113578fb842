/* Where a simulation's inputs come from: a law, perhaps correlated or spiked, or a user's rows. */
#ifndef PLANTED_SGD_INPUTS_H
#define PLANTED_SGD_INPUTS_H

#include "base/job.h"
#include "random/law.h"

/* The options of law.def, covariance.def and rows.def. */
typedef struct {
    const char *law;
    int64_t dim; /* 0 if it is not given */
    double spike_strength, spike_overlap, correlation;
    bool has_law, has_spike_strength, whiten;
    double input_noise;
} InputsRequest;

#define LAW_REQUEST(o)                                                                \
    (o)->inputs, (o)->dim, (o)->spike_strength, (o)->spike_overlap, (o)->correlation, \
        (o)->given.inputs, (o)->given.spike_strength
#define INPUTS_REQUEST(o) ((InputsRequest){LAW_REQUEST(o), (o)->whiten, (o)->input_noise})

typedef struct {
    InputsRequest request;
    Law law;           /* the Gaussian, for rows */
    const float *rows; /* with each column standardised; NULL for a law */
    int64_t row_count;
} Inputs;

/* `data` is the user's rows, or NULL. */
planted_status inputs_open(const Job *job, InputsRequest request, const planted_matrix *data,
                           Inputs *inputs);

/* Whether they are the law's own draws. */
static inline bool inputs_are_white(const Inputs *inputs) {
    return !inputs->rows && inputs->request.correlation == 0 && inputs->request.spike_strength == 0;
}

/* Whether they are so, but for a spike along theta*. */
static inline bool inputs_are_aligned(const Inputs *inputs) {
    return !inputs->rows && inputs->request.correlation == 0 &&
           (inputs->request.spike_strength == 0 || fabs(inputs->request.spike_overlap) == 1);
}

/* What the spike adds to the variance of the teacher's index. */
static inline double inputs_aligned_spike(const Inputs *inputs) {
    return inputs->request.spike_strength * square(inputs->request.spike_overlap);
}

/* Draws the spike's unit direction for this theta*, if there is a spike. */
void inputs_draw_spike(const Inputs *inputs, const double *truth, Rng *rng, float *spike);

typedef struct {
    LaneRngs entries;
    Rng scalars;
} InputRngs;

InputRngs input_rngs(uint64_t seed, uint64_t number);

/* One sample. For rows it is number `row`, or with -1 a random one. */
void inputs_sample(const Inputs *inputs, const float *spike, int64_t row, InputRngs *rngs,
                   float *sample);

#endif
