/* Denoises a signal with edges and peaks. Its undecimated wavelet transform is sparse, so each band
 * is a normal means problem of its own. This is the translation-invariant denoising of Coifman and
 * Donoho (1995), with learned laws in place of thresholds. */
#ifndef PLANTED_SPIKE_STRUCTURE_WAVELETS_H
#define PLANTED_SPIKE_STRUCTURE_WAVELETS_H

#include "base/shape.h"
#include "linalg/vectors.h"
#include "spike/structure/means.h"

/* Haar's wavelet suits steps, and Daubechies' symlet with four vanishing moments rounded peaks. */
typedef enum { WAVELET_HAAR, WAVELET_SYMLET, WAVELET_COUNT } WaveletKind;

/* The transform for one shape and one noise. Threads may share it. */
typedef struct Wavelets Wavelets;

/* `noise` holds draws of the noise, or none if it is standard normal. NULL if memory runs out. */
Wavelets *wavelets_create(Arena *arena, WaveletKind kind, const Shape *shape,
                          const MeansModel *model, Rows noise);

/* Each has a law of its own. */
int wavelet_bands(const Wavelets *wavelets);

/* The floats that `wavelets_denoise` needs for its work; 0 if the shape has no axis that is long
 * enough, and then it must not be called. */
int64_t wavelets_work_size(const Wavelets *wavelets);

/* Replaces the signal by its estimate, and returns the degrees of freedom that this took.
 * `variances` become the posterior's. */
double wavelets_denoise(const Wavelets *wavelets, float *signal, float *variances, float *work);

#endif
