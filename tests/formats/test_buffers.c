/* Priors and models in memory: round trips, wrong calls, and buffers that are cut or damaged. */
#include "base/file.h"
#include "checks.h"

#define DATA "tests/data/"
#define EXTERNAL_NAME "dcgan.dynamo.onnx.data"

/* A copy that is not aligned, and that ends where its block does, so that ASan sees an overrun. */
static Bytes copy_of(Bytes bytes) {
    unsigned char *block = NEW(&memory, unsigned char, bytes.size + 1);
    return (Bytes){memcpy(block + 1, bytes.data, (size_t)bytes.size), bytes.size};
}

static Bytes content_of(const char *path) {
    Bytes file;
    assert_ok(file_map(path, &file, &error));
    const Bytes copy = copy_of(file);
    file_unmap(&file);
    return copy;
}

static planted_prior *prior_in(const char *path) {
    planted_prior *prior = NULL;
    assert_ok(planted_prior_load(path, NULL, &prior, &error));
    return prior;
}

static planted_status read_prior(Bytes bytes, planted_prior **prior) {
    return planted_prior_from_bytes(bytes.data, bytes.size, NULL, 0, NULL, prior, &error);
}

static Bytes bytes_of(const planted_prior *prior) {
    int64_t size = 0, written = 0;
    assert_ok(planted_prior_to_bytes(prior, NULL, 0, &size, &error));
    unsigned char *buffer = NEW(&memory, unsigned char, size);
    assert_ok(planted_prior_to_bytes(prior, buffer, size, &written, &error));
    assert_int_equal(written, size);
    return copy_of((Bytes){buffer, size});
}

static planted_result *draw(const planted_prior *prior) {
    planted_options *options =
        WITH(planted_prior_sample_options_create(), "count", "2", "threads", "1");
    planted_result *result = NULL;
    planted_prior_sample(prior, NULL, options, &result, &error);
    planted_options_free(options);
    return result;
}

/* Frees both. */
static void assert_close_priors(planted_prior *a, planted_prior *b, double tolerance) {
    planted_result *drawn[] = {draw(a), draw(b)};
    const planted_matrix left = planted_result_matrix(drawn[0], "samples"),
                         right = planted_result_matrix(drawn[1], "samples");
    assert_true(left.columns > 0 && left.columns == right.columns);
    for (int64_t i = 0; i < 2 * left.columns; i++)
        assert_close(((const float *)left.data)[i], ((const float *)right.data)[i], tolerance);
    int axes[2];
    const int64_t *shapes[] = {planted_prior_shape(a, &axes[0]), planted_prior_shape(b, &axes[1])};
    assert_int_equal(axes[0], axes[1]);
    assert_memory_equal(shapes[0], shapes[1], (size_t)axes[0] * sizeof(int64_t));
    for (int i = 0; i < 2; i++)
        planted_result_free(drawn[i]);
    planted_prior_free(a);
    planted_prior_free(b);
}

static void assert_same_priors(planted_prior *a, planted_prior *b) {
    assert_close_priors(a, b, 0);
}

static void assert_same_bytes(Bytes a, Bytes b) {
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, (size_t)a.size);
}

TEST(every_kind_of_prior_comes_back_exactly) {
    static const char *const paths[] = {
        DATA "mixture_v1.safetensors",     DATA "vae_v1.safetensors",
        DATA "network_v1.safetensors",     DATA "onnx/dcgan.dynamo.onnx",
        DATA "onnx/gelu_silu.dynamo.onnx", DATA "onnx/upsample.dynamo.onnx",
        DATA "onnx/gelu_silu.legacy.onnx", "examples/data/fashion_mlp.onnx"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        planted_prior *prior = prior_in(paths[i]), *again = NULL;
        const Bytes bytes = bytes_of(prior);
        assert_ok(read_prior(bytes, &again));
        ZERO((unsigned char *)bytes.data, bytes.size); /* the prior must not depend on them */
        assert_same_bytes(bytes_of(again), bytes_of(prior));
        assert_same_priors(prior, again);
    }
}

TEST(stored_files_open_from_memory) {
    planted_prior *prior = prior_in(DATA "mixture_v1.safetensors");
    assert_same_bytes(bytes_of(prior), content_of(DATA "mixture_v1.safetensors"));
    planted_prior_free(prior);
    assert_ok(read_prior(content_of(DATA "onnx/dcgan.legacy.onnx"), &prior));
    assert_same_priors(prior, prior_in(DATA "onnx/dcgan.legacy.onnx"));
    assert_ok(read_prior(content_of(DATA "packed_network_v1.bytes"), &prior));
    assert_close_priors(prior, prior_in(DATA "onnx/upsample.legacy.onnx"), 1e-5);
    assert_ok(read_prior(content_of(DATA "packed_network_v2.bytes"), &prior));
    assert_close_priors(prior, prior_in(DATA "onnx/torch_attention.onnx"), 1e-5);
}

TEST(a_state_dict_takes_its_activations) {
    const Bytes bytes = content_of(DATA "fashion_mlp.safetensors");
    planted_options *options =
        WITH(planted_prior_load_options_create(), "activations", "relu,sigmoid");
    planted_prior *prior = NULL, *loaded = NULL;
    assert_int_equal(read_prior(bytes, &prior), PLANTED_BAD_CALL);
    assert_ok(planted_prior_from_bytes(bytes.data, bytes.size, NULL, 0, options, &prior, &error));
    assert_ok(planted_prior_load(DATA "fashion_mlp.safetensors", options, &loaded, &error));
    assert_same_priors(prior, loaded);
    planted_options_free(options);
}

TEST(external_data_come_from_the_caller) {
    const Bytes model = content_of(DATA "onnx/dcgan.dynamo.onnx"),
                weights = content_of(DATA "onnx/" EXTERNAL_NAME);
    planted_named_bytes files[] = {{"other", "x", 1}, {EXTERNAL_NAME, weights.data, weights.size}};
    planted_prior *prior = NULL;
    assert_ok(planted_prior_from_bytes(model.data, model.size, files, 2, NULL, &prior, &error));
    assert_same_priors(prior, prior_in(DATA "onnx/dcgan.dynamo.onnx"));
    assert_int_equal(
        planted_prior_from_bytes(model.data, model.size, files, 1, NULL, &prior, &error),
        PLANTED_BAD_DATA);
    assert_non_null(strstr(error.message, EXTERNAL_NAME ": the model keeps weights"));
    files[1].size--;
    assert_int_equal(
        planted_prior_from_bytes(model.data, model.size, files, 2, NULL, &prior, &error),
        PLANTED_BAD_DATA);
    assert_non_null(strstr(error.message, "truncated"));
    assert_null(prior);
}

TEST(a_model_comes_back_as_its_file) {
    const Bytes file = content_of(DATA "model_v1.json");
    planted_model *model = NULL;
    int64_t size = 0;
    unsigned char *buffer = NEW(&memory, unsigned char, file.size);
    assert_ok(planted_model_from_bytes(file.data, file.size, &model, &error));
    assert_int_equal(planted_model_to_bytes(model, buffer, file.size - 1, &size, &error),
                     PLANTED_BAD_CALL);
    assert_true(size == file.size && buffer[size - 1] == 0);
    assert_ok(planted_model_to_bytes(model, buffer, size, &size, &error));
    assert_same_bytes((Bytes){buffer, size}, file);
    planted_model_free(model);
    for (size = 0; size < file.size - 1; size++) { /* the last byte only ends the line */
        assert_int_equal(planted_model_from_bytes(file.data, size, &model, &error),
                         PLANTED_BAD_DATA);
        assert_null(model);
    }
}

static int zeros(void *context, const float *latents, const float *cotangents, int64_t count,
                 float *out) {
    (void)context, (void)latents, (void)cotangents;
    ZERO(out, count);
    return 0;
}

TEST(wrong_calls) {
    planted_prior *callback = NULL, *prior = NULL;
    planted_model *model = NULL;
    int64_t size = 0;
    assert_ok(planted_prior_from_generator(zeros, NULL, 1, 1, &callback, &error));
    const planted_status statuses[] = {
        planted_prior_to_bytes(callback, NULL, 0, &size, &error),
        planted_prior_to_bytes(NULL, NULL, 0, &size, &error),
        planted_prior_to_bytes(callback, NULL, 0, NULL, &error),
        planted_model_to_bytes(NULL, NULL, 0, &size, &error),
        planted_model_from_bytes(NULL, 1, &model, &error),
        planted_model_from_bytes("{", -1, &model, &error),
        planted_model_from_bytes("{", 1, NULL, &error),
        planted_prior_from_bytes("x", 1, NULL, 0, NULL, NULL, &error),
        planted_prior_from_bytes("x", 1, NULL, 1, NULL, &prior, &error),
        planted_prior_from_bytes("x", 1, &(planted_named_bytes){0}, 1, NULL, &prior, &error)};
    for (int i = 0; i < COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], PLANTED_BAD_CALL);
    planted_prior_free(callback);
}

TEST(a_prior_of_the_wrong_length_is_refused) {
    static const char *const paths[] = {DATA "packed_network_v1.bytes",
                                        DATA "network_v1.safetensors"};
    planted_prior *prior = NULL;
    for (int i = 0; i < COUNT_OF(paths); i++) {
        const Bytes whole = content_of(paths[i]);
        for (int64_t size = 0; size < whole.size; size += size < 2000 ? 1 : 61) {
            const ArenaBlock *mark = memory.newest;
            assert_int_equal(read_prior(copy_of((Bytes){whole.data, size}), &prior),
                             PLANTED_BAD_DATA);
            assert_null(prior);
            arena_rewind(&memory, mark);
        }
    }
    const Bytes packed = content_of(paths[0]);
    unsigned char *longer = NEW(&memory, unsigned char, packed.size + 1);
    COPY(longer, packed.data, packed.size);
    assert_int_equal(read_prior((Bytes){longer, packed.size + 1}, &prior), PLANTED_BAD_DATA);
}

/* The sizes, indices and names of the records lie within this many bytes after a node's kind. */
enum { RECORDS_SIZE = 232 };

static bool starts_record(const unsigned char *at) {
    static const char *const kinds[] = {"\x89planted", "input",       "dense",    "function",
                                        "affine",      "convolution", "resample", "sum",
                                        "largest",     "repeat",      "product"};
    for (int i = 0; i < COUNT_OF(kinds); i++)
        if (strncmp((const char *)at, kinds[i], strlen(kinds[i])) == 0) return true;
    return false;
}

static void damage_each_record(const char *path) {
    const Bytes bytes = content_of(path);
    unsigned char *data = (unsigned char *)bytes.data;
    int refused = 0, run = 0;
    for (int64_t at = 0, end = 0; at < bytes.size; at++) {
        if (at + RECORDS_SIZE < bytes.size && starts_record(data + at)) end = at + RECORDS_SIZE;
        for (int bit = 1; at < end && bit <= 128; bit *= 128) {
            planted_prior *prior = NULL;
            data[at] ^= (unsigned char)bit;
            const planted_status status = read_prior(bytes, &prior);
            data[at] ^= (unsigned char)bit;
            assert_true(status == PLANTED_OK || status == PLANTED_BAD_DATA);
            if (prior) planted_result_free(draw(prior));
            planted_prior_free(prior);
            run += status == PLANTED_OK;
            refused += status != PLANTED_OK;
        }
    }
    assert_true(refused > 1000 && run > 0);
}

TEST(a_damaged_network_is_refused_or_safe_to_run) {
    damage_each_record(DATA "packed_network_v1.bytes");
    damage_each_record(DATA "packed_network_v2.bytes");
}

RUN_TESTS(CASE(every_kind_of_prior_comes_back_exactly), CASE(stored_files_open_from_memory),
          CASE(a_state_dict_takes_its_activations), CASE(external_data_come_from_the_caller),
          CASE(a_model_comes_back_as_its_file), CASE(wrong_calls),
          CASE(a_prior_of_the_wrong_length_is_refused),
          CASE(a_damaged_network_is_refused_or_safe_to_run))
