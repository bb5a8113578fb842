/* Plants a spike from a random network in noise too strong for PCA, and recovers it. */
#include <planted/planted.h>

#include <math.h>
#include <stdio.h>

int main(void) {
    const int64_t widths[] = {10, 250, 1700};
    planted_prior *prior = NULL;
    planted_result *simulated = NULL, *found = NULL;
    planted_options *options = planted_spike_simulate_options_create();
    planted_error error;

    planted_status status = planted_options_set_number(options, "samples", 600, &error);
    if (!status) status = planted_prior_random(widths, 3, 1, &prior, &error);
    if (!status) status = planted_spike_simulate(prior, NULL, options, &simulated, &error);
    if (!status) {
        planted_matrix data = planted_result_matrix(simulated, "data");
        status = planted_spike_recover(&data, prior, NULL, &found, &error);
    }
    if (!status) {
        int64_t length = 0;
        const double *truth = planted_result_vector(simulated, "truth", &length);
        const double *estimate = planted_result_vector(found, "estimate", NULL);
        double along = 0;
        for (int64_t i = 0; i < length; i++)
            along += truth[i] * estimate[i];
        printf("cosine %.3f\n", fabs(along) / planted_result_number(found, "amplitude"));
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    planted_result_free(found);
    planted_result_free(simulated);
    planted_prior_free(prior);
    planted_options_free(options);
    return status != PLANTED_OK;
}
