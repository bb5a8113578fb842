/* Each job, with each of its allocations failing in turn, and cancelled at each of its reports. */
#include "checks.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The linker sends the library's own calls here. All its memory comes from calloc. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void __real_free(void *block), __wrap_free(void *block);

static void *live[1 << 16];
static int live_count;
static int64_t allocations_left = -1, reports_left = -1;

void *__wrap_calloc(size_t count, size_t size) {
    if (allocations_left-- == 0) return NULL;
    assert_true(live_count < COUNT_OF(live));
    return live[live_count++] = __real_calloc(count, size);
}

void __wrap_free(void *block) {
    int at = live_count - 1;
    while (at >= 0 && live[at] != block)
        at--;
    if (at >= 0) live[at] = live[--live_count];
    __real_free(block);
}
// NOLINTEND(bugprone-reserved-identifier)

static int report(void *context, const char *stage, double fraction) {
    (void)context, (void)stage, (void)fraction;
    return reports_left-- == 0;
}

/* What an attempt holds, which is released after it however far it got. */
static struct {
    planted_options *options[3];
    planted_result *results[3];
    planted_array *array;
    planted_prior *priors[2];
    planted_table *table;
    planted_model *models[2];
    planted_recovery *recoveries[2];
    planted_stream *stream;
} held;
static char folder[] = "/tmp/planted-test-XXXXXX", path[64];

static const char *in_folder(const char *name) {
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void release_held(void) {
    for (int i = 0; i < 3; i++)
        planted_options_free(held.options[i]);
    for (int i = 0; i < 3; i++)
        planted_result_free(held.results[i]);
    for (int i = 0; i < 2; i++)
        planted_prior_free(held.priors[i]);
    for (int i = 0; i < 2; i++)
        planted_model_free(held.models[i]);
    for (int i = 0; i < 2; i++)
        planted_recovery_free(held.recoveries[i]);
    planted_array_free(held.array);
    planted_table_free(held.table);
    planted_stream_free(held.stream);
    memset(&held, 0, sizeof held);
    DIR *files = opendir(folder);
    for (const struct dirent *file = readdir(files); file; file = readdir(files)) {
        assert_null(strstr(file->d_name, ".part"));
        unlinkat(dirfd(files), file->d_name, 0);
    }
    closedir(files);
}

/* The settings are words, as in "dim 5 link tanh". */
static planted_status set(int slot, planted_options *options, const char *settings) {
    if (!(held.options[slot] = options)) return NO_MEMORY(&error);
    char words[200];
    snprintf(words, sizeof words, "%s", settings);
    for (const char *name = strtok(words, " "); name; name = strtok(NULL, " "))
        TRY(planted_options_set(options, name, strtok(NULL, " "), &error));
    if (planted_options_set(options, "threads", "1", &error) == PLANTED_NO_MEMORY)
        return PLANTED_NO_MEMORY;
    planted_options_set_progress(options, report, NULL);
    return PLANTED_OK;
}

typedef planted_status Attempt(const char *argument);

static int64_t fail_in_turn(Attempt *attempt, const char *argument, int64_t *left,
                            planted_status wanted) {
    const int before = live_count;
    for (int64_t turn = 0;; turn++) {
        *left = turn;
        const planted_status status = attempt(argument);
        const bool was_struck = *left < 0;
        allocations_left = reports_left = -1;
        release_held();
        if (status != (was_struck ? wanted : PLANTED_OK) || live_count != before)
            fail_msg("%s, turn %d: status %d, %d blocks left: %s", argument, (int)turn, status,
                     live_count - before, error.message);
        if (!was_struck) return turn;
    }
}

static void check(Attempt *attempt, const char *argument) {
    assert_true(fail_in_turn(attempt, argument, &allocations_left, PLANTED_NO_MEMORY) > 0);
    fail_in_turn(attempt, argument, &reports_left, PLANTED_CANCELLED);
}

static planted_status draw_spike(const char *settings) {
    TRY(planted_prior_random((int64_t[]){2, 8, 12}, 3, 1, &held.priors[0], &error));
    TRY(set(0, planted_spike_simulate_options_create(), settings));
    return planted_spike_simulate(held.priors[0], NULL, held.options[0], &held.results[0], &error);
}

static planted_status recover(const char *settings) {
    TRY(draw_spike(strstr(settings, "wigner") ? "model wigner amplitude 2"
                                              : "samples 40 amplitude 4"));
    const planted_matrix data = planted_result_matrix(held.results[0], "data");
    TRY(set(1, planted_spike_options_create(), settings));
    return planted_spike_recover(&data, held.priors[0], held.options[1], &held.results[1], &error);
}

static planted_status fit_and_use_prior(const char *settings) {
    TRY(draw_spike("samples 40 amplitude 4"));
    const planted_matrix data = planted_result_matrix(held.results[0], "data");
    TRY(set(1, planted_prior_fit_options_create(), settings));
    TRY(planted_prior_fit(&data, held.options[1], &held.priors[1], &held.results[1], &error));
    TRY(planted_prior_save(held.priors[1], in_folder("prior.safetensors"), &error));
    TRY(set(2, planted_spike_options_create(), "method amp iterations 5 column-noise uneven"));
    return planted_spike_recover(&data, held.priors[1], held.options[2], &held.results[2], &error);
}

TEST(spikes) {
    static const char *const methods[] = {"method auto",
                                          "model wigner method pca",
                                          "method map iterations 3",
                                          "method descent iterations 2",
                                          "method lbfgs iterations 3",
                                          "method lamp",
                                          "method pca compare true",
                                          "method power iterations 1",
                                          "method sparse iterations 2"};
    for (int i = 0; i < COUNT_OF(methods); i++)
        check(recover, methods[i]);
    check(fit_and_use_prior, "rank 2");
    check(fit_and_use_prior, "rank 2 clusters 1 hold-out runs shifts 1");
    check(draw_spike, "samples 4 column-spread 0.5 background-rows 2");
    check(fit_and_use_prior, "kind vae epochs 2 hidden 8 latent-dim 2");
}

/* The argument is the simulation's settings, a semicolon, and the recovery's. Only the recovery is
 * made to fail. It uses the prior if its settings name a seed. */
static planted_status recover_from_noise(const char *settings) {
    const char *own = strchr(settings, ';') + 1;
    const int64_t allocations = allocations_left, reports = reports_left;
    char drawn[200];
    snprintf(drawn, sizeof drawn, "%.*s", (int)(own - 1 - settings), settings);
    allocations_left = reports_left = -1;
    TRY(draw_spike(drawn));
    allocations_left = allocations, reports_left = reports;
    const planted_matrix data = planted_result_matrix(held.results[0], "data"),
                         background = planted_result_matrix(held.results[0], "background");
    TRY(set(1, planted_spike_options_create(), own));
    if (background.data)
        TRY(planted_options_set_input(held.options[1], "background", &background, &error));
    return planted_spike_recover(&data, strstr(own, "seed") ? held.priors[0] : NULL,
                                 held.options[1], &held.results[1], &error);
}

TEST(noise_models) {
    static const char *const cases[] = {
        "samples 40 amplitude 2 correlation 0.9 row-spread 1;",
        "samples 40 amplitude 2 correlation 0.9;shape 3x4 noise-model stationary seed 1",
        "samples 30 amplitude 4 column-spread 1 background-rows 30;seed 1",
        "samples 30 amplitude 6 missing-share 0.05;",
        "samples 30 missing-share 0.02;noise-model stationary method amp iterations 2 seed 1",
        "samples 20 strength steady;strength steady",
        "samples 20 strength steady background-rows 20;strength steady seed 1",
        "model wigner noise-law student:2.1;model wigner"};
    for (int i = 0; i < COUNT_OF(cases); i++)
        check(recover_from_noise, cases[i]);
}

/* Random walks of uneven size in a little noise have a remainder. */
static planted_status fit_and_apply(const char *settings) {
    enum { ROWS = 24, LENGTH = 16 };
    static const char *const names[LENGTH] = {"a", "b", "c", "d", "e", "f", "g", "h",
                                              "i", "j", "k", "l", "m", "n", "o", "p"};
    static float cells[ROWS * LENGTH];
    draw_normals((RngKey){3, PURPOSE_NOISE, 0}, cells, COUNT_OF(cells));
    for (int i = 0; i < COUNT_OF(cells); i++)
        cells[i] = (i % LENGTH ? cells[i - 1] : 0) + cells[i] * (i < 4 * LENGTH ? 4.0f : 1.0f);
    const planted_matrix data = planted_matrix_f32(cells, ROWS, LENGTH);
    TRY(set(0, planted_spike_options_create(), settings));
    TRY(planted_spike_fit(&data, NULL, held.options[0], &held.recoveries[0], &held.results[0],
                          &error));
    TRY(planted_recovery_set_names(held.recoveries[0], names, LENGTH, &error));
    TRY(planted_recovery_save(held.recoveries[0], in_folder("recovery.safetensors"), &error));
    TRY(planted_recovery_load(path, &held.recoveries[1], &error));
    TRY(planted_recovery_describe(held.recoveries[1], &held.results[1], &error));
    TRY(set(1, planted_recovery_apply_options_create(), "with-scores true with-denoised true"));
    return planted_recovery_apply(held.recoveries[1], &data, held.options[1], &held.results[2],
                                  &error);
}

TEST(recoveries) {
    check(fit_and_apply, "components auto with-scores true with-denoised true");
    check(fit_and_apply, "strength steady with-denoised true");
}

static planted_status draw_table(planted_matrix *data) {
    TRY(set(0, planted_index_simulate_options_create(),
            "link square dim 8 samples 48 label-noise 0.5"));
    TRY(planted_index_simulate(held.options[0], &held.results[0], &error));
    *data = planted_result_matrix(held.results[0], "data");
    return PLANTED_OK;
}

static planted_status fit_table(const char *settings) {
    static const int32_t codes[48] = {1, 0, 1, 1, 0, 1, -1, 1};
    planted_matrix data;
    TRY(draw_table(&data));
    TRY(planted_table_create(data.rows, &held.table, &error));
    TRY(planted_table_add_numbers(held.table, NULL, &data, &error));
    TRY(planted_table_add_text(held.table, "group", codes, (const char *[]){"a", "b"}, 2, &error));
    TRY(set(1, planted_index_options_create(), settings));
    TRY(planted_index_fit(held.table, held.options[1], &held.models[0], &held.results[1], &error));
    TRY(planted_model_save(held.models[0], in_folder("model.json"), &error));
    TRY(planted_model_load(path, &held.models[1], &error));
    return planted_predict(held.models[1], held.table, NULL, &held.results[2], &error);
}

static planted_status feed_stream(const char *settings) {
    static const char *const names[] = {"a", "b", "y"};
    planted_matrix inputs, labels;
    TRY(draw_table(&inputs));
    labels = inputs;
    inputs.columns = 2;
    labels.columns = 1;
    TRY(set(1, planted_stream_options_create(), settings));
    TRY(planted_stream_create(2, held.options[1], &held.stream, &error));
    TRY(planted_stream_feed(held.stream, &inputs, &labels, &error));
    TRY(planted_stream_result(held.stream, &held.results[1], &error));
    return planted_stream_model(held.stream, names, &held.models[0], &error);
}

TEST(tables) {
    check(fit_table, "target x9 columns x1,x2,group");
    check(fit_table, "target x1 columns x2,x9 link tanh method save");
    check(fit_table, "target x9 columns x1 link square method sgd");
    check(fit_table, "target x9 columns x1,x2 indices 2 input-transform auto");
    check(fit_table, "target x9 columns x1,x2 structure smooth");
    check(feed_stream, "link square");
}

static planted_status run_sgd(const char *settings) {
    TRY(set(0, planted_sgd_options_create(), settings));
    return planted_sgd_run(held.options[0], &held.results[0], &error);
}

static planted_status map_index(const char *settings) {
    TRY(set(0, planted_index_landscape_options_create(), settings));
    TRY(planted_index_landscape(NULL, held.options[0], &held.results[0], &error));
    TRY(set(1, planted_sgd_plan_options_create(), "link hermite2 dim 5"));
    return planted_sgd_plan(held.options[1], &held.results[1], &error);
}

static planted_status run_two_layer(const char *settings) {
    TRY(set(0, planted_two_layer_options_create(), settings));
    TRY(planted_two_layer_run(held.options[0], &held.results[0], &error));
    TRY(set(1, planted_two_layer_plan_options_create(), "teacher z1 dim 3 steps 2 records 2"));
    return planted_two_layer_plan(held.options[1], &held.results[1], &error);
}

static planted_status map_spike(const char *settings) {
    TRY(draw_spike("samples 1"));
    TRY(set(1, planted_spike_landscape_options_create(), settings));
    TRY(planted_spike_landscape(held.priors[0], held.options[1], &held.results[1], &error));
    return planted_spike_plan(held.priors[0], NULL, &held.results[2], &error);
}

static planted_status sweep(const char *spec) {
    TRY(set(0, planted_sweep_options_create(), ""));
    return planted_sweep_run(spec, NULL, folder, held.options[0], &held.results[0], &error);
}

TEST(experiments) {
    check(run_sgd, "link hermite2 dim 5 steps 9 records 3 label-noise 1 inputs ball");
    check(run_sgd, "link hermite2 dim 600 trials 2 steps 99 track-sparsity true");
    check(run_sgd,
          "link t dim 5 steps 9 batch 2 schedule 1/(1+t) correlation 0.5 spike-strength 1");
    check(run_sgd, "link t dim 5 steps 9 batch 2 smoothing auto start-overlap 0.1 records 3");
    check(run_two_layer, "teacher z1 dim 4 steps 3 records 2 trials 2 start-overlap 0.1");
    check(run_two_layer, "teacher z1 dim 4 steps 3 records 2 trials 2 engine full predict false");
    check(map_index, "link hermite2 dim 5 points 3");
    check(map_index, "link hermite2 dim 5 points 3 inputs cube samples 1000");
    check(map_spike, "points 3 pairs 1");
    check(sweep, "{\"experiment\": \"sgd\", \"trials\": 2, \"fixed\": {\"link\": \"hermite1\", "
                 "\"steps\": 9, \"records\": 2}, \"grid\": {\"dim\": [3]}}");
    check(sweep, "{\"experiment\": \"spike\", \"trials\": 1, \"fixed\": {\"network\": [2, 9], "
                 "\"method\": \"pca\", \"samples\": 3000}}");
    check(sweep, "{\"experiment\": \"index\", \"trials\": 1, \"fixed\": {\"link\": \"t\", \"dim\": "
                 "2, \"samples\": 30, \"method\": \"sir\"}}");
    check(sweep, "{\"experiment\": \"phase-retrieval\", \"trials\": 1, \"fixed\": {\"dim\": 9, "
                 "\"ratio\": 3, \"method\": \"spectral\"}}");
}

static planted_status load(const char *name) {
    if (strstr(name, ".npy")) return planted_array_load(name, NULL, &held.array, &error);
    TRY(planted_prior_load(name, NULL, &held.priors[0], &error));
    TRY(planted_prior_describe(held.priors[0], &held.results[0], &error));
    TRY(set(0, planted_prior_sample_options_create(), "count 1"));
    return planted_prior_sample(held.priors[0], NULL, held.options[0], &held.results[1], &error);
}

static planted_status copy_through_memory(const char *name) {
    static char buffer[1 << 20];
    int64_t size = 0;
    if (strstr(name, ".json")) {
        TRY(planted_model_load(name, &held.models[0], &error));
        TRY(planted_model_to_bytes(held.models[0], buffer, sizeof buffer, &size, &error));
        return planted_model_from_bytes(buffer, size, &held.models[1], &error);
    }
    TRY(planted_prior_load(name, NULL, &held.priors[0], &error));
    TRY(planted_prior_to_bytes(held.priors[0], buffer, sizeof buffer, &size, &error));
    return planted_prior_from_bytes(buffer, size, NULL, 0, NULL, &held.priors[1], &error);
}

TEST(files) {
    check(copy_through_memory, "tests/data/model_v1.json");
    check(copy_through_memory, "tests/data/mixture_v1.safetensors");
    check(copy_through_memory, "tests/data/vae_v1.safetensors");
    check(copy_through_memory, "tests/data/onnx/upsample.dynamo.onnx");
    check(load, "tests/data/garments.npy");
    check(load, "tests/data/mixture_v1.safetensors");
    check(load, "tests/data/vae_v1.safetensors");
    check(load, "tests/data/onnx/dcgan.dynamo.onnx");
    check(load, "tests/data/onnx/upsample.legacy.onnx");
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(spikes), CASE(noise_models), CASE(recoveries),
                                       CASE(tables), CASE(experiments),  CASE(files)};
    if (!mkdtemp(folder)) return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return rmdir(folder) != 0 || failures;
}
