#include "special/ode.h"

#include "base/numbers.h"

void ode_start(Ode *ode, double time, const double *state) {
    ode->now.time = time;
    memmove(ode->now.state, state, (size_t)ode->size * sizeof *state);
    ode->rates(ode->context, time, ode->now.state, ode->now.rates);
}

/* Fills in `next`, and returns its error over the one allowed. */
static double try_step(const Ode *ode, OdePoint *next) {
    const OdePoint *now = &ode->now;
    const double h = ode->step;
    double second[ODE_SIZE_MAX], third[ODE_SIZE_MAX], worst = 0;
    for (int i = 0; i < ode->size; i++)
        next->state[i] = now->state[i] + h / 2 * now->rates[i];
    ode->rates(ode->context, now->time + h / 2, next->state, second);
    for (int i = 0; i < ode->size; i++)
        next->state[i] = now->state[i] + 3 * h / 4 * second[i];
    ode->rates(ode->context, now->time + 3 * h / 4, next->state, third);
    for (int i = 0; i < ode->size; i++)
        next->state[i] = now->state[i] + h * (2 * now->rates[i] + 3 * second[i] + 4 * third[i]) / 9;
    next->time = now->time + h;
    ode->rates(ode->context, next->time, next->state, next->rates);
    for (int i = 0; i < ode->size; i++) {
        const double error =
            h * (6 * second[i] + 8 * third[i] - 5 * now->rates[i] - 9 * next->rates[i]) / 72;
        if (isnan(error)) return INFINITY;
        worst = fmax(worst, fabs(error) / (ode->floor + fabs(now->state[i])));
    }
    return worst / ode->tolerance;
}

static void copy_point(const OdePoint *from, int size, OdePoint *to) {
    to->time = from->time;
    for (int i = 0; i < size; i++) {
        to->state[i] = from->state[i];
        to->rates[i] = from->rates[i];
    }
}

/* The usual control: aim a little below the error allowed, and change the step at most fourfold. */
bool ode_advance(Ode *ode) {
    enum { TRIES_MAX = 40 };
    OdePoint next;
    for (int i = 0; i < TRIES_MAX; i++) {
        const double error = try_step(ode, &next);
        ode->step *= clamp(0.8 / cbrt(error), 0.25, 4);
        if (error > 1) continue;
        copy_point(&ode->now, ode->size, &ode->before);
        copy_point(&next, ode->size, &ode->now);
        return next.time > ode->before.time;
    }
    return false;
}

/* Hermite's cubic. */
void ode_state_at(const Ode *ode, double time, double *state) {
    const OdePoint *a = &ode->before, *b = &ode->now;
    const double h = b->time - a->time, x = (time - a->time) / h;
    for (int i = 0; i < ode->size; i++) {
        const double rise = b->state[i] - a->state[i];
        state[i] =
            a->state[i] + x * rise +
            x * (1 - x) * ((1 - x) * (h * a->rates[i] - rise) - x * (h * b->rates[i] - rise));
    }
}
