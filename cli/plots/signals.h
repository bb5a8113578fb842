/* Signals side by side: as images where they have that shape, and as curves otherwise. */
#ifndef PLANTED_CLI_PLOTS_SIGNALS_H
#define PLANTED_CLI_PLOTS_SIGNALS_H

#include "inputs.h"

typedef struct {
    const char *title, *note; /* either may be NULL */
    const double *values;
    const double *spread; /* a standard deviation for each entry, or NULL */
    bool doubtful;        /* drawn faintly, because it is no finding */
    const double *beside; /* the samples' average, to draw in grey behind a curve, or NULL */
} Signal;

/* What goes above the signals, and the remarks that go below them. */
typedef struct {
    const char *heading; /* may be NULL */
    const char *const *remarks;
    int64_t remark_count;
} Captions;

planted_status plot_signals(const char *path, Captions captions, const Signal *signals, int count,
                            SignalShape shape);

/* The user's --shape, or else the first of `known` that has several axes, or else a flat one. */
planted_status choose_shape(const Call *call, const SignalShape *known, int count, int64_t length,
                            SignalShape *shape);

#define SHAPE_FLAG \
    { "shape", FLAG_VALUE, "HxW", "Draw signals as images of this shape, such as 28x28" }

#endif
