#include "checks.h"
#include "linalg/subspace.h"
#include "prior/denoiser.h"
#include "prior/fit/autoencoder.h"

static planted_result result;
static const Job job = {.scratch = &memory, .result = &result, .error = &error, .threads = 1};

TEST(autoencoder_gradient_matches_finite_differences) {
    enum { LENGTH = 9, ROWS = 5, LATENTS = 3 };
    Autoencoder net;
    assert_ok(
        autoencoder_create(&job, LENGTH, 7, LATENTS, (Function){.kind = FUNCTION_SOFTPLUS}, &net));
    net.layers[ENCODER_HIDDEN].activation = net.layers[DECODER_HIDDEN].activation =
        (Function){.kind = FUNCTION_TANH}; /* no kinks */
    const float *inputs = normals(ROWS * LENGTH), *epsilons = normals(ROWS * LATENTS);
    COPY(net.epsilons, epsilons, ROWS * LATENTS);
    /* Inputs near the outputs keep the loss small, so that its divergence term shows. */
    for (int i = 0; i < ROWS * LENGTH; i++)
        net.inputs[i] = 0.7f + 0.05f * inputs[i];
    autoencoder_forward(&net, ROWS);
    autoencoder_backward(&net, ROWS);
    for (int64_t i = 0; i < net.adam.size; i++) {
        float *parameter = net.adam.parameters + i, middle = *parameter;
        *parameter = middle + 0.004f;
        double above = autoencoder_forward(&net, ROWS);
        *parameter = middle - 0.004f;
        double difference = (above - autoencoder_forward(&net, ROWS)) / 0.008;
        *parameter = middle;
        assert_close(net.adam.gradient[i], difference, 0.02 + 1e-3 * fabs(difference));
    }
}

TEST(principal_directions_of_known_rows) {
    enum { LENGTH = 40, ROWS = 4000, RANK = 3 };
    float *rows = normals(ROWS * LENGTH), directions[RANK * LENGTH];
    double energies[RANK];
    for (int i = 0; i < ROWS * LENGTH; i++)
        rows[i] *= i % LENGTH < RANK ? (float)(9 - 3 * (i % LENGTH)) : 0.5f;
    assert_ok(principal_directions((Rows){rows, ROWS, LENGTH, LENGTH}, RANK, directions, energies,
                                   &memory, &error));
    for (int l = 0; l < RANK; l++) {
        assert_close(fabsf(directions[l * LENGTH + l]), 1, 0.005);
        assert_close(sqrt(energies[l]) / (9 - 3 * l), 1, 0.04);
    }
}

enum { LENGTH = 12 };

/* The first call of a fresh denoiser, at noise so strong that the amplitude sits at its floor. */
static Posterior denoised(const planted_prior *prior, const float *f) {
    Posterior posterior = {NEW(&memory, float, LENGTH), NEW(&memory, float, LENGTH),
                           NEW(&memory, float, LENGTH), 0, 0};
    Denoiser denoiser;
    assert_ok(mixture_denoiser(&job, &(Bank){.prior = prior, .length = LENGTH, .live = LENGTH},
                               &denoiser));
    assert_ok(denoiser.denoise(denoiser.state, f, 4, &posterior));
    return posterior;
}

TEST(mixture_variances_are_the_means_slopes) {
    planted_prior prior = {.mixture = {.clusters = 3, .rank = 2, .length = LENGTH}};
    Mixture *m = &prior.mixture;
    assert_ok(mixture_allocate(m, &memory, &error));
    m->means = normals(3 * LENGTH);
    m->factors = normals(6 * LENGTH);
    for (int j = 0; j < 3; j++) {
        m->weights[j] = (float)(j + 1) / 6;
        m->remainders[j] = 0.01f * (float)(j + 1);
        m->variances[2 * j] = 0.3f;
        m->variances[2 * j + 1] = 0.1f;
        for (int i = 0; i < LENGTH; i++)
            m->means[j * LENGTH + i] *= 0.2f;
        assert_ok(orthonormalise(m->factors + 2 * j * LENGTH, 2, LENGTH, &memory, &error));
    }
    float *f = normals(LENGTH);
    const Posterior middle = denoised(&prior, f);
    double divergence = 0;
    for (int i = 0; i < LENGTH; i++) {
        f[i] += 0.01f;
        const double above = denoised(&prior, f).mean[i];
        f[i] -= 0.02f;
        const double slope = (above - denoised(&prior, f).mean[i]) / 0.02;
        f[i] += 0.01f;
        assert_close(middle.variances[i], 4 * slope, 0.01); /* Tweedie's identity */
        divergence += slope;
    }
    assert_close(middle.divergence, divergence, 0.01);
}

RUN_TESTS(CASE(autoencoder_gradient_matches_finite_differences),
          CASE(principal_directions_of_known_rows), CASE(mixture_variances_are_the_means_slopes))
