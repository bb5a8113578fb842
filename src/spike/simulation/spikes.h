/* The spikes that simulated data hold: given or drawn, and scaled to their amplitudes. */
#ifndef PLANTED_SPIKE_SIMULATION_SPIKES_H
#define PLANTED_SPIKE_SIMULATION_SPIKES_H

#include "base/job.h"
#include "prior/prior.h"

typedef struct {
    int count;
    int64_t length;
    float *rows;
} PlantedSpikes;

/* From the prior or else from the given rows, as the options of `simulate spike` say. They are also
 * written to the job's result. */
planted_status plant_spikes(const Job *job, const planted_prior *prior, const planted_matrix *given,
                            PlantedSpikes *spikes);

#endif
