/* The likelihood of several spikes is the same after any rotation among them, so only the prior can
 * tell them apart. Message passing climbs to the nearest mode of that rotation's posterior, and
 * there are many. This samples the whole posterior instead. */
#ifndef PLANTED_SPIKE_SOLVERS_UNMIX_H
#define PLANTED_SPIKE_SOLVERS_UNMIX_H

#include "prior/span.h"

typedef struct {
    double *rotation; /* count x count: it takes the span's rows to the spikes */
    /* Each spike's expected cosine with its row under a rotation from the posterior. */
    double *cosines;
} Unmixing;

/* `signals` are the span's rows without their noise, as far as that is known. */
planted_status unmix(const Job *job, const Span *span, Rows signals, Unmixing *unmixing);

#endif
