#include "readers.h"

#include "base/file.h"
#include "base/text.h"
#include "prior/generator.h"
#include "random/rng.h"
#include "regression/model/model.h"
#include "sweep/sweep.h"

#include <stdlib.h>

/* From sheet.c, which speaks the command line's language. */
planted_status read_and_use_csv(const char *path, planted_error *error);

/* What is larger is read but not used, to keep the fuzzer quick. */
enum { USED_MAX = 1 << 16 };

static planted_status use_array(const char *path, planted_error *error) {
    planted_array *array = NULL;
    TRY(planted_array_load(path, NULL, &array, error));
    const planted_matrix matrix = planted_array_matrix(array);
    planted_options *options = planted_spike_options_create();
    planted_options_set(options, "threads", "1", NULL);
    planted_result *result = NULL;
    planted_matrix_at(&matrix, matrix.rows - 1, matrix.columns - 1);
    if (matrix.rows * matrix.columns < 1000 &&
        planted_spike_recover(&matrix, NULL, options, &result, NULL) == PLANTED_OK &&
        (isnan(planted_result_number(result, "amplitude")) ||
         (isnan(planted_result_number(result, "p_value")) &&
          !text_is(planted_result_text(result, "verdict"), "undecided"))))
        abort();
    planted_result_free(result);
    planted_options_free(options);
    planted_array_free(array);
    return PLANTED_OK;
}

static bool is_small(const planted_prior *prior) {
    double size = (double)prior->length;
    for (const Node *node = prior->network.nodes;
         node && node < prior->network.nodes + prior->network.count; node++)
        size +=
            (double)node->size + (node->convolution ? convolution_planes(node->convolution) : 0);
    return size < USED_MAX;
}

static Bytes bytes_of(const planted_prior *prior, Arena *arena) {
    int64_t size = 0;
    planted_prior_to_bytes(prior, NULL, 0, &size, NULL);
    unsigned char *buffer = NEW(arena, unsigned char, size);
    if (planted_prior_to_bytes(prior, buffer, size, &size, NULL) != PLANTED_OK) abort();
    return (Bytes){buffer, size};
}

/* Whatever was accepted must come back from a buffer unchanged. */
static void check_round_trip(const planted_prior *prior, Arena *arena) {
    const Bytes first = bytes_of(prior, arena);
    planted_prior *copy = NULL;
    if (planted_prior_from_bytes(first.data, first.size, NULL, 0, NULL, &copy, NULL) != PLANTED_OK)
        abort();
    const Bytes second = bytes_of(copy, arena);
    if (second.size != first.size || memcmp(first.data, second.data, (size_t)first.size) != 0)
        abort();
    planted_prior_free(copy);
}

/* A file that ends in .bytes is read as a buffer. */
static planted_status read_prior(const char *path, planted_prior **prior, planted_error *error) {
    if (!text_ends_with(path, ".bytes")) return planted_prior_load(path, NULL, prior, error);
    Bytes bytes;
    TRY(file_map(path, &bytes, error));
    const planted_status status =
        planted_prior_from_bytes(bytes.data, bytes.size, NULL, 0, NULL, prior, error);
    file_unmap(&bytes);
    return status;
}

static planted_status use_prior(const char *path, Arena *arena, planted_error *error) {
    enum { BATCH = 3 };
    planted_prior *prior = NULL;
    planted_result *result = NULL;
    TRY(read_prior(path, &prior, error));
    planted_prior_describe(prior, &result, NULL);
    planted_result_free(result);
    if (is_small(prior)) {
        check_round_trip(prior, arena);
        float *latents = NEW(arena, float, BATCH * prior->latent_dim),
              *signals = NEW(arena, float, BATCH * prior->length);
        draw_normals((RngKey){0}, latents, BATCH * prior->latent_dim);
        if (prior->kind == PRIOR_MIXTURE)
            mixture_draw(&prior->mixture, (RngKey){0}, BATCH, signals);
        for (int count = 1; prior->kind == PRIOR_NETWORK && count <= BATCH; count += 2) {
            Generator *generator = generator_create(arena, prior, NULL, count, NULL);
            generator_forward(generator, latents, count, signals);
            generator_backward(generator, signals, latents);
        }
    }
    planted_prior_free(prior);
    return PLANTED_OK;
}

static planted_status use_model(const char *path, planted_error *error) {
    static const double cells[] = {0, 1, -1e300, NAN};
    const planted_matrix column = planted_matrix_f64(cells, COUNT_OF(cells), 1);
    planted_model *model = NULL;
    planted_table *table = NULL;
    planted_result *result = NULL;
    TRY(planted_model_load(path, &model, error));
    planted_table_create(column.rows, &table, NULL);
    for (const ModelTerm *term = model->terms; term < model->terms + model->term_count; term++)
        for (int64_t j = 0; j < term->input_count; j++)
            planted_table_add_numbers(table, &term->inputs[j].name, &column, NULL);
    planted_predict(model, table, NULL, &result, NULL);
    planted_result_free(result);
    planted_table_free(table);
    planted_model_free(model);
    return PLANTED_OK;
}

static planted_status use_recovery(const char *path, Arena *arena, planted_error *error) {
    planted_recovery *recovery = NULL;
    planted_result *description = NULL, *result = NULL;
    TRY(planted_recovery_load(path, &recovery, error));
    planted_recovery_describe(recovery, &description, NULL);
    const int64_t n = (int64_t)planted_result_number(description, "columns");
    float *cells = NEW(arena, float, 2 * n);
    draw_normals((RngKey){0}, cells, 2 * n);
    cells[0] = NAN;
    const planted_matrix rows = planted_matrix_f32(cells, 2, n);
    planted_options *options = planted_recovery_apply_options_create();
    planted_options_set(options, "with-scores", "true", NULL);
    planted_options_set(options, "with-denoised", "true", NULL);
    planted_options_set(options, "threads", "1", NULL);
    if (n < USED_MAX) planted_recovery_apply(recovery, &rows, options, &result, NULL);
    planted_options_free(options);
    planted_result_free(result);
    planted_result_free(description);
    planted_recovery_free(recovery);
    return PLANTED_OK;
}

static int stop_soon(void *calls, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return ++*(int *)calls > 8;
}

/* A spec may rightly ask for hours of work, so it is checked but not run. */
static planted_status use_spec(const char *text, const char *folder, planted_error *error) {
    planted_options *options = planted_sweep_options_create();
    planted_result *result = NULL;
    int calls = 0;
    Job job;
    Sweep sweep;
    planted_options_set_progress(options, stop_soon, &calls);
    job_begin(&job, options->schema, options, &result, error);
    const planted_status status = sweep_read(&job, text, folder, &sweep);
    sweep_release(&sweep);
    job_end(&job, PLANTED_CANCELLED);
    planted_options_free(options);
    return status == PLANTED_CANCELLED ? PLANTED_OK : status;
}

static planted_status use_link(const char *text, planted_error *error) {
    planted_options *options = planted_sgd_options_create();
    planted_result *result = NULL;
    const char *const settings[][2] = {
        {"link", text}, {"dim", "5"}, {"steps", "3"}, {"threads", "1"}};
    for (int i = 0; i < COUNT_OF(settings); i++)
        planted_options_set(options, settings[i][0], settings[i][1], NULL);
    const planted_status status = planted_sgd_run(options, &result, error);
    planted_result_free(result);
    planted_options_free(options);
    return status;
}

static planted_status use_file(const char *path, Arena *arena, planted_error *error) {
    const char *ending = strrchr(path, '.') + 1;
    if (text_choice("npy|idx", ending) >= 0) return use_array(path, error);
    /* An archive may be an array or a prior. */
    if (text_is(ending, "npz") && use_array(path, error) == PLANTED_OK) return PLANTED_OK;
    if (text_choice("npz|safetensors|onnx|bytes", ending) >= 0)
        return use_prior(path, arena, error);
    if (text_is(ending, "csv")) return read_and_use_csv(path, error);
    if (text_is(ending, "model")) return use_model(path, error);
    if (text_is(ending, "recovery")) return use_recovery(path, arena, error);
    Bytes bytes;
    TRY(file_map(path, &bytes, error));
    char *text = memcpy(NEW(arena, char, bytes.size + 1), bytes.data, (size_t)bytes.size);
    file_unmap(&bytes);
    /* A spec's files are sought in a folder that cannot exist. */
    return text_is(ending, "sweep") ? use_spec(text, path, error) : use_link(text, error);
}

bool read_and_use(const char *path) {
    Arena arena = {0};
    planted_error error = {.message = ""};
    const planted_status status = use_file(path, &arena, &error);
    arena_release(&arena);
    if (status != PLANTED_OK && !*error.message) abort();
    return status == PLANTED_OK;
}
