#include "input_formats.h"

#include "matlab.h"

static bool is_csv(const char *path) {
    return listed(".csv", ending_of(path));
}

/* These have the first claim on a name. One that the library does not claim either is CSV. */
static const struct {
    const char *name;
    bool (*claims)(const char *path);
    ArrayReader *read;
} own_formats[] = {
    {".mat", is_matlab, read_matlab},
    {"CSV", is_csv, NULL},
};

static planted_status read_with_library(const Call *call, const char *path, Numbers *numbers) {
    planted_array *array = NULL;
    TRY(planted_array_load(path, call->array_options, &array, &failure));
    *numbers = (Numbers){.matrix = planted_array_matrix(keep(KEPT_ARRAY, array))};
    const int64_t *extent = planted_array_shape(array, &numbers->shape.axes);
    memcpy(numbers->shape.extent, extent, (size_t)numbers->shape.axes * sizeof *extent);
    return PLANTED_OK;
}

ArrayReader *array_reader(const char *path) {
    for (int i = 0; i < COUNT_OF(own_formats); i++)
        if (own_formats[i].claims(path)) return own_formats[i].read;
    return planted_array_claims(path) ? read_with_library : NULL;
}

/* A list that grows as "a", "a or b", "a, b or c". */
typedef struct {
    const char *earlier, *last;
} Alternatives;

static void add_name(Alternatives *list, const char *name) {
    list->earlier = list->earlier ? formatted("%s, %s", list->earlier, list->last) : list->last;
    list->last = name;
}

static const char *joined(Alternatives list) {
    return list.earlier ? formatted("%s or %s", list.earlier, list.last) : list.last;
}

const char *data_format_names(void) {
    Alternatives list = {0};
    const planted_format_info *format = NULL;
    for (int i = 0; (format = planted_format_describe(i)); i++)
        if (format->holds_array) add_name(&list, format->name);
    for (int i = 0; i < COUNT_OF(own_formats); i++)
        add_name(&list, own_formats[i].name);
    return joined(list);
}

const char *prior_format_names(void) {
    Alternatives list = {0};
    const planted_format_info *format = NULL;
    for (int i = 0; (format = planted_format_describe(i)); i++)
        if (format->holds_prior) add_name(&list, format->name);
    return joined(list);
}
