/* The covariance of a window, which is a place and its neighbours, over all rows and places. */
#ifndef PLANTED_SPIKE_NOISE_WINDOWS_H
#define PLANTED_SPIKE_NOISE_WINDOWS_H

#include "spike/noise/components.h"
#include "spike/noise/neighbours.h"

typedef struct WindowPair WindowPair;

typedef struct {
    int size;                /* the place, and then its neighbours from the nearest on */
    int64_t lags[BANDS_MAX]; /* the first is 0 */
    Available *available;
    float *whole; /* 1 for each place that has all its neighbours; only those count */
    double whole_count;
    WindowPair *pairs;
} Windows;

/* Takes as many neighbours as the places and rows allow, up to `capacity`. */
planted_status windows_create(const Samples *samples, int capacity, Windows *windows);

/* The spikes to take out of each row: it loses shapes[k] times its product with filters[k]. That
 * also removes the noise along each shape, so the covariance gets that noise back. */
typedef struct {
    Rows filters, shapes;
    double noise_variance;
} RowSpikes;

/* `components`, which may be NULL, were found under the whitener. */
planted_status row_spikes_create(const Job *job, const Whitener *whitener,
                                 const Components *components, RowSpikes *spikes);

void remove_row_spikes(const RowSpikes *spikes, float *row);

/* Of the weighted rows without their spikes, with each column multiplied by its scale. `covariance`
 * is size x size, and `count` becomes the number of windows behind it. */
planted_status window_covariance(Samples *samples, const Windows *windows, const RowSpikes *spikes,
                                 const float *scales, double *covariance, double *count);

/* The scales that give each active column of those rows a variance of 1. */
planted_status equalising_scales(Samples *samples, const RowSpikes *spikes, float *scales);

#endif
