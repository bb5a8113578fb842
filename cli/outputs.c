#include "outputs.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OUTPUTS_MAX = 8 };

static struct {
    const char *path;
    planted_draft draft;
} outputs[OUTPUTS_MAX];
static volatile sig_atomic_t output_count;

static void remove_drafts(void) {
    for (int i = 0; i < output_count; i++)
        unlink(outputs[i].draft.path);
}

static void end_by(int signal_number) {
    remove_drafts();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void outputs_guard(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    before_giving_up = remove_drafts;
    for (int i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], end_by) == SIG_IGN) signal(endings[i], SIG_IGN); /* as under nohup */
}

static planted_status cannot_write(const char *path) {
    return FAIL(PLANTED_IO_FAILED, "cannot write %s: %s", path, strerror(errno));
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    planted_draft left, right;
    return same(a, b) ||
           (planted_draft_check(a, &left, NULL) == PLANTED_OK &&
            planted_draft_check(b, &right, NULL) == PLANTED_OK && same(left.target, right.target));
}

bool is_stream(const char *path) {
    planted_draft draft;
    return planted_draft_check(path, &draft, NULL) == PLANTED_OK && draft.is_stream;
}

planted_status output_check(const char *path) {
    planted_draft draft;
    return planted_draft_check(path, &draft, &failure);
}

planted_status output_draft(const char *path, const char **draft) {
    /* It is counted first, so that a signal never leaves one behind. */
    outputs[output_count].path = path;
    planted_draft *made = &outputs[output_count++].draft;
    *draft = made->path;
    return planted_draft_create(path, made, &failure);
}

planted_status output_open(const char *path, FILE **stream) {
    const char *draft = NULL;
    TRY(output_draft(path, &draft));
    *stream = fopen(draft, "wb");
    return *stream ? PLANTED_OK : cannot_write(path);
}

planted_status output_close(const char *path, FILE *stream) {
    bool whole = !ferror(stream);
    return fclose(stream) == 0 && whole ? PLANTED_OK : cannot_write(path);
}

planted_status outputs_settle(planted_status status) {
    for (int i = 0; i < output_count; i++) {
        /* The library knows an output only by its draft's name. */
        if (status == PLANTED_IO_FAILED && *outputs[i].draft.path &&
            strstr(failure.message, outputs[i].draft.path)) {
            errno = failure.system_code;
            cannot_write(outputs[i].path);
        }
        if (status == PLANTED_OK) status = planted_draft_commit(&outputs[i].draft, &failure);
    }
    if (status != PLANTED_OK) remove_drafts();
    output_count = 0;
    return status;
}

void print_csv(FILE *stream, planted_matrix matrix, const char *header) {
    if (header) fprintf(stream, "%s\n", header);
    for (int64_t i = 0; i < matrix.rows; i++)
        for (int64_t j = 0; j < matrix.columns; j++) {
            double value = planted_matrix_at(&matrix, i, j);
            if (!isnan(value))
                fprintf(stream, "%.*g", matrix.type == PLANTED_FLOAT32 ? 9 : 17, value);
            fputc(j + 1 < matrix.columns ? ',' : '\n', stream);
        }
}

planted_status write_matrix(const char *path, planted_matrix matrix, const int64_t *shape, int axes,
                            const char *header) {
    if (listed(".npy", ending_of(path))) {
        const char *draft = NULL;
        TRY(output_draft(path, &draft));
        return planted_array_save(draft, &matrix, shape, axes, &failure);
    }
    FILE *stream = NULL;
    TRY(output_open(path, &stream));
    print_csv(stream, matrix, header);
    return output_close(path, stream);
}

const char *numbered_header(const char *before, const char *name, int64_t count,
                            const char *after) {
    char *header = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&header, &size));
    for (int64_t i = 1; i <= count; i++)
        fprintf(stream, "%s%s%" PRId64, i == 1 ? before : ",", name, i);
    fputs(after, stream);
    return keep(KEPT_MEMORY, fclose(stream) == 0 ? header : NULL);
}

/* A spreadsheet would run a cell that starts like a formula, even in quotes, unless an apostrophe
 * comes first. A plain number is safe. */
static void print_name(FILE *stream, const char *name) {
    char *end = NULL;
    strtod(name, &end);
    const bool is_formula = *end && strchr("=+-@\t\r", *name),
               is_quoted = is_formula || strpbrk(name, ",;|\"\t\r\n");
    fputs(is_formula ? "\"'" : is_quoted ? "\"" : "", stream);
    for (const char *letter = name; *letter; letter++)
        fprintf(stream, *letter == '"' ? "%c\"" : "%c", *letter);
    fputs(is_quoted ? "\"" : "", stream);
}

const char *named_header(const char *const *names, int64_t count) {
    if (!names) return NULL;
    char *header = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&header, &size));
    for (int64_t j = 0; j < count; j++) {
        fputs(j ? "," : "", stream);
        print_name(stream, names[j]);
    }
    return keep(KEPT_MEMORY, fclose(stream) == 0 ? header : NULL);
}

planted_status write_prior(const char *path, const planted_prior *prior) {
    const char *draft = NULL;
    TRY(output_draft(path, &draft));
    return planted_prior_save(prior, draft, &failure);
}

planted_status write_vector(const char *path, planted_matrix row) {
    planted_matrix column = {row.data, row.type, row.columns, 1, row.column_stride, 1, false};
    return write_matrix(path, column, &row.columns, 1, NULL);
}

planted_status write_trajectories(const char *path, const double *steps, planted_matrix paths) {
    const int64_t width = paths.columns + 1;
    double *table = TAKE(double, paths.rows *width);
    for (int64_t i = 0; i < paths.rows; i++)
        for (int64_t j = 0; j < width; j++)
            table[i * width + j] = j ? planted_matrix_at(&paths, i, j - 1) : steps[i];
    return write_matrix(path, planted_matrix_f64(table, paths.rows, width), NULL, 0,
                        numbered_header("step,", "trial", paths.columns, ""));
}
