/* The named alternatives of the spike jobs. */
#ifndef PLANTED_SPIKE_CHOICES_H
#define PLANTED_SPIKE_CHOICES_H

#include "base/choice.h"

#define SPIKE_MODELS(X) X(MODEL_WISHART, "wishart") X(MODEL_WIGNER, "wigner")
typedef enum { SPIKE_MODELS(AS_CONSTANT) } SpikeModel;

#define STRENGTHS(X) X(STRENGTH_VARYING, "varying") X(STRENGTH_STEADY, "steady")
typedef enum { STRENGTHS(AS_CONSTANT) } Strength;

/* The most spikes in one recovery. */
#define COMPONENTS_MAX 100

/* The kinds of prior that are learned from the data. structure/learned.h describes them. */
/* clang-format off */
#define STRUCTURES(X)                   \
    X(STRUCTURE_AUTO, "auto")           \
    X(STRUCTURE_NONE, "none")           \
    X(STRUCTURE_SMOOTH, "smooth")       \
    X(STRUCTURE_PEAKED, "peaked")       \
    X(STRUCTURE_PERIODIC, "periodic")   \
    X(STRUCTURE_SPARSE, "sparse")       \
    X(STRUCTURE_NONNEG, "nonneg")       \
    X(STRUCTURE_CLUSTERED, "clustered")
/* clang-format on */
typedef enum { STRUCTURES(AS_CONSTANT) STRUCTURE_COUNT } Structure;

/* What several components are: the spikes themselves, or a basis of their span. */
#define BASES(X) \
    X(BASIS_ORTHOGONAL, "orthogonal") X(BASIS_SPARSE, "sparse") X(BASIS_SEPARATE, "separate")
typedef enum { BASES(AS_CONSTANT) } Basis;

/* Each has a row in solvers/methods.h. */
/* clang-format off */
#define SPIKE_METHODS(X)         \
    X(METHOD_AUTO, "auto")       \
    X(METHOD_AMP, "amp")         \
    X(METHOD_MAP, "map")         \
    X(METHOD_MM, "mm")           \
    X(METHOD_LBFGS, "lbfgs")     \
    X(METHOD_DESCENT, "descent") \
    X(METHOD_PCA, "pca")         \
    X(METHOD_LAMP, "lamp")       \
    X(METHOD_POWER, "power")     \
    X(METHOD_NONNEG, "nonneg")   \
    X(METHOD_SPARSE, "sparse")   \
    X(METHOD_MEAN, "mean")
/* clang-format on */
typedef enum { SPIKE_METHODS(AS_CONSTANT) } SpikeMethod;

/* A steady signal's estimators. The report names them, but a caller cannot choose one. */
#define STEADY_METHODS(X) X(STEADY_SMOOTH, "smooth") X(STEADY_POSTERIOR, "posterior")
typedef enum { STEADY_METHODS(AS_CONSTANT) } SteadyMethod;

#define NOISE_MODELS(X)   \
    X(NOISE_AUTO, "auto") \
    X(NOISE_WHITE, "white") X(NOISE_STATIONARY, "stationary") X(NOISE_FACTORS, "factors")
typedef enum { NOISE_MODELS(AS_CONSTANT) } NoiseChoice;

#define LEVEL_CHOICES(X) X(LEVELS_AUTO, "auto") X(LEVELS_EVEN, "even") X(LEVELS_UNEVEN, "uneven")
typedef enum { LEVEL_CHOICES(AS_CONSTANT) } LevelChoice;

/* Where a p-value's null distribution comes from. docs/noise.md gives each one's premise. */
/* clang-format off */
#define SPIKE_TESTS(X)               \
    X(TEST_NONE, "none")             \
    X(TEST_THEORY, "theory")         \
    X(TEST_SHIFTS, "shifts")         \
    X(TEST_SHUFFLES, "shuffles")     \
    X(TEST_BACKGROUND, "background") \
    X(TEST_SIGNS, "signs")
/* clang-format on */
typedef enum { SPIKE_TESTS(AS_CONSTANT) } SpikeTest;

#define SPIKE_VERDICTS(X)                     \
    X(SPIKE_FOUND, "found")                   \
    X(SPIKE_PRIOR_MISMATCH, "prior_mismatch") \
    X(SPIKE_NO_SIGNAL, "no_signal") X(SPIKE_UNDECIDED, "undecided")
typedef enum { SPIKE_VERDICTS(AS_CONSTANT) } SpikeVerdict;

#endif
