/* Ordinary differential equations, by Bogacki and Shampine's pair of orders 3 and 2. */
#ifndef PLANTED_SPECIAL_ODE_H
#define PLANTED_SPECIAL_ODE_H

#include <stdbool.h>

enum { ODE_SIZE_MAX = 288 };

typedef struct {
    double time, state[ODE_SIZE_MAX], rates[ODE_SIZE_MAX];
} OdePoint;

typedef struct {
    int size;
    void (*rates)(void *context, double time, const double *state, double *rates);
    void *context;
    double tolerance, floor; /* a step may err by `tolerance` times (`floor` + a number's size) */
    double step;             /* the next to try */
    OdePoint now, before;
} Ode;

/* Starts, or starts afresh after the rates have changed. `state` may be the present one. */
void ode_start(Ode *ode, double time, const double *state);

/* Takes a step. False if none is short enough, as where the solution ends. */
bool ode_advance(Ode *ode);

/* The state at a time within the last step. */
void ode_state_at(const Ode *ode, double time, double *state);

#endif
