/* The noise model, which stands between the data and every solver and prior.
 *
 * Row i is its signal plus s_i e_i, where the e_i are independent and share a covariance C. The
 * rows' weights undo the levels s_i, and a whitener undoes C. */
#ifndef PLANTED_SPIKE_NOISE_MODEL_H
#define PLANTED_SPIKE_NOISE_MODEL_H

#include "spike/noise/columns.h"

/* The fit first looks for this many components beyond those that are asked for. It is a modelling
 * choice: if all of them stand out, they may be correlated noise. Should they prove to be spikes,
 * it goes on to the second number, which bounds its time. */
enum { FURTHER_SPIKES = 3, UNASKED_SPIKES_MAX = 64 };

/* The most factors that a background's noise is given, which bounds the whitener's cost. */
enum { NOISE_FACTORS_MAX = 24 };

typedef struct {
    NoiseChoice model;
    LevelChoice rows, columns;
    /* For a textbook method. Whatever is left to `auto` is tested and reported, but only uneven
     * columns are corrected. */
    bool as_given;
    bool keep_outliers;
    bool is_open;            /* the model is white only because the count of spikes is open */
    int spikes, most_spikes; /* that are asked for, and that may be set aside */
} NoiseSettings;

typedef struct {
    NoiseSettings settings;
    NoiseChoice kind;  /* the model that was fitted, before any factors */
    Whitener whitener; /* for the data, in multiples of the samples' unit */
    Whitener signal;   /* the same for a spike, of which missing cells hide a part */
    Whitener base;     /* before the columns' scales and the factors that a background adds */
    bool stationary, uneven_rows, uneven_columns;
    bool heavy_tails, dependent_rows;
    bool imputed_with_spike; /* the imputed cells include the estimated spike */
    bool unmodelled;         /* the rows are correlated or uneven, and were left so */
    double kurtosis, row_correlation;
    double kept_share; /* of a Wigner spike, after missing cells and clipping */
    bool clipped, rare_events;
    const float *interior; /* under stationary noise, 0 for the columns near an edge */
    bool still_correlated; /* under the white model, beside the spikes */
    /* The data's, as the fit last saw them. They hold for `whitener` only if some have converged.
     */
    Components spikes;
} NoiseModel;

/* Also sets the rows' weights, and imputes missing cells. */
planted_status fit_noise(Samples *samples, const NoiseSettings *settings, NoiseModel *model);

planted_status fit_wigner_noise(Samples *samples, const NoiseSettings *settings, NoiseModel *model);

/* The model's base, with the columns' scales and the factors that the selected rows show. */
planted_status learn_factors(Samples *samples, const NoiseModel *model, Selection selection,
                             Whitener *whitener, bool *uneven_columns);

#endif
