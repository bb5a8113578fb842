#include "spike/data/flaws.h"

#include "base/matrix.h"
#include "base/order.h"
#include "base/pager.h"
#include "spike/data/visit.h"

/* Rows that give each column's median and scale, to about 15%. Long rows get fewer. */
enum { SAMPLE_ROWS = 64, SAMPLE_ROWS_MIN = 12, SAMPLE_CELLS = 1 << 22 };

/* A column's scale is the 0.9 quantile of its absolute deviations, over that of a standard normal.
 * The usual median would be zero for sparse counts, and would make their every event wild. */
static const double scale_share = 0.9, normal_scale = 1.645;

/* Gaussian noise passes 10 standard deviations with a chance of 1e-23, which leaves room for the
 * error in the scale. It passes 5 once in two million cells. A cell past the first is wild only if
 * few in its row are raised, that is past the second: many make a loud row or a true event. */
static const double wild_deviation = 10, raised_deviation = 5;

/* Under heavy tails many rows have a few large cells, so a raised one must also reach this share of
 * the row's largest. */
static const double raised_share = 0.5;

/* What counts as few is a convention: three cells, as a cosmic ray may light, and one more for each
 * 200 in the row, but never over a quarter of it. */
enum { RAISED_CELLS_MAX = 3, CELLS_PER_RAISED_CELL = 200, CELLS_PER_RAISED_CELL_MIN = 4 };

/* A constant row is dropped if, with independent columns, the other rows would give one in under
 * this share of data sets. So the all-zero rows of sparse counts stay. */
static const double constant_row_chance = 1e-3;

/* A value that a column's sample lacks is counted this often, as in a continuity correction. */
static const double unseen_count = 0.5;

typedef struct {
    const planted_matrix *matrix;
    bool keep_outliers;
    int64_t all_rows, sampled, varying;
    double *sample;                   /* sampled x columns */
    double *centers, *inverse_scales; /* an inverse scale of 0 finds no cell wild */
    double largest_size, typical_scale;
    double fill_value, *fill_log_chances; /* of each column, for the latest constant row */
    double *row;
} FlawSearch;

/* The row's one value, or NaN if it has several. A row of NaN alone gives infinity. */
static double only_value(const double *row, int64_t n) {
    double value = INFINITY;
    for (int64_t j = 0; j < n; j++) {
        if (isnan(row[j])) continue;
        if (value != INFINITY && row[j] != value) return NAN;
        value = row[j];
    }
    return value;
}

static planted_status take_sample(const Job *job, const DataMatrix *data, FlawSearch *s) {
    const int64_t n = s->matrix->columns;
    Pager pager = {.matrix = s->matrix};
    for (int64_t i = 0; i < s->sampled; i++) {
        const int64_t row = (2 * i + 1) * s->all_rows / (2 * s->sampled) - data->share.first_row;
        if (row < 0 || row >= s->matrix->rows) continue;
        pager_visit(&pager, row, 1);
        matrix_read_row(s->matrix, row, s->sample + i * n);
    }
    pager_leave(&pager);
    return data_sum(job, data, s->sample, s->sampled * n);
}

/* No column's scale is taken to be below the typical one, so that a quiet column keeps its
 * events. */
static void measure_columns(FlawSearch *s, bool centered) {
    const int64_t n = s->matrix->columns;
    bool varies[SAMPLE_ROWS];
    int64_t seen_columns = 0;
    for (int64_t i = 0; i < s->sampled; i++)
        s->varying += varies[i] = isnan(only_value(s->sample + i * n, n));
    for (int64_t j = 0; j < n; j++) {
        double values[SAMPLE_ROWS];
        int64_t count = 0;
        for (int64_t i = 0; i < s->sampled; i++)
            if ((varies[i] || !s->varying) && isfinite(s->sample[i * n + j]))
                values[count++] = s->sample[i * n + j];
        if (count == 0) continue;
        s->centers[j] = order_statistic(values, count, 0.5);
        for (int64_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - s->centers[j]);
        const double scale = order_statistic(values, count, scale_share) / normal_scale;
        s->largest_size = fmax(s->largest_size, scale + (centered ? 0 : fabs(s->centers[j])));
        s->row[seen_columns++] = scale;
        if (count >= SAMPLE_ROWS_MIN / 2) s->inverse_scales[j] = scale + 1e-300;
    }
    s->typical_scale = seen_columns ? order_statistic(s->row, seen_columns, 0.5) : 0;
    for (int64_t j = 0; j < n; j++)
        s->inverse_scales[j] = s->inverse_scales[j] > 0 && s->typical_scale > 0 && !s->keep_outliers
                                   ? 1 / fmax(s->inverse_scales[j], s->typical_scale)
                                   : 0;
}

static bool holds_no_data(FlawSearch *s) {
    const int64_t n = s->matrix->columns;
    const double value = only_value(s->row, n);
    if (isinf(value)) return true;
    if (isnan(value) || s->keep_outliers || s->varying < 2) return false;
    for (int64_t j = 0; value != s->fill_value && j < n; j++) {
        double matches = 0;
        for (int64_t i = 0; i < s->sampled; i++)
            matches += s->sample[i * n + j] == value;
        s->fill_log_chances[j] = log(fmax(matches, unseen_count) / (double)s->sampled);
    }
    s->fill_value = value;
    double log_chance = log((double)s->all_rows);
    for (int64_t j = 0; j < n; j++)
        log_chance += isnan(s->row[j]) ? 0 : s->fill_log_chances[j];
    return log_chance < log(constant_row_chance);
}

static double deviation_at(const FlawSearch *s, int64_t j) {
    return fabs(s->row[j] - s->centers[j]) * s->inverse_scales[j];
}

typedef struct {
    int64_t missing, wild;
    bool infinite;
} RowFlaws;

static RowFlaws count_flaws(const FlawSearch *s) {
    const int64_t n = s->matrix->columns;
    double odd = 0;
#pragma omp simd reduction(+ : odd)
    for (int64_t j = 0; j < n; j++)
        odd += deviation_at(s, j) <= wild_deviation ? 0.0 : 1.0;
    RowFlaws found = {0};
    double largest = 0;
    for (int64_t j = 0; odd > 0 && j < n; j++) {
        found.missing += isnan(s->row[j]) != 0;
        found.infinite |= isinf(s->row[j]) != 0;
        found.wild += deviation_at(s, j) > wild_deviation;
        largest = fmax(largest, deviation_at(s, j));
    }
    int64_t raised = 0;
    for (int64_t j = 0; found.wild && j < n; j++)
        raised += deviation_at(s, j) > fmax(raised_deviation, largest * raised_share);
    if (raised >
        smaller(n / CELLS_PER_RAISED_CELL_MIN, RAISED_CELLS_MAX + n / CELLS_PER_RAISED_CELL))
        found.wild = 0;
    return found;
}

static planted_status refuse_infinity(const Job *job, const FlawSearch *s, int64_t number,
                                      const char *what) {
    int64_t j = 0;
    while (!isinf(s->row[j]))
        j++;
    return BAD_DATA(job->error, "row %" PRId64 ", column %" PRId64 " of %s is infinite", number + 1,
                    j + 1, what);
}

/* marks[number] becomes the row's count of wild cells, or -1 if it is dropped. The last two marks
 * count the missing cells and the processes that met an infinity. */
static planted_status mark_rows(const Job *job, const DataMatrix *data, FlawSearch *s,
                                const char *what, int64_t *starts, double *marks) {
    planted_status status = PLANTED_OK;
    Pager pager = {.matrix = s->matrix};
    for (int64_t i = 0; i < s->matrix->rows && status == PLANTED_OK; i++) {
        const int64_t number = data->share.first_row + i;
        pager_visit(&pager, i, 1);
        matrix_read_row(s->matrix, i, s->row);
        const RowFlaws found = count_flaws(s);
        if (found.infinite) status = refuse_infinity(job, s, number, what);
        const bool dropped = holds_no_data(s);
        marks[number] = dropped ? -1 : (double)found.wild;
        marks[s->all_rows] += dropped ? 0 : (double)found.missing;
        starts[i + 1] = starts[i] + (dropped ? 0 : found.missing + found.wild);
    }
    pager_leave(&pager);
    marks[s->all_rows + 1] = status != PLANTED_OK;
    TRY(data_sum(job, data, marks, s->all_rows + 2));
    TRY(status);
    return marks[s->all_rows + 1] > 0
               ? FAIL(job->error, PLANTED_CANCELLED, "another process has an infinity in its rows")
               : PLANTED_OK;
}

/* Lists the flaws, and fills in the columns of this process's missing cells. */
static void list_flaws(const DataMatrix *data, const FlawSearch *s, const double *marks,
                       Flaws *flaws) {
    Pager pager = {.matrix = s->matrix};
    const MissingCells *missing = &data->missing;
    for (int64_t number = 0; number < s->all_rows; number++) {
        const int64_t i = number - data->share.first_row;
        int64_t listed = flaws->wild_cells;
        if (marks[number] < 0 && flaws->dropped_rows++ < FLAWS_LISTED_MAX)
            flaws->dropped_list[flaws->dropped_rows - 1] = (double)number + 1;
        flaws->wild_cells += (int64_t)fmax(0, marks[number]);
        if (i < 0 || i >= s->matrix->rows) continue;
        data->weights[i] = marks[number] >= 0 ? 1.0f : 0.0f;
        if (missing->starts[i] == missing->starts[i + 1]) continue;
        pager_visit(&pager, i, 1);
        matrix_read_row(s->matrix, i, s->row);
        for (int64_t j = 0, at = missing->starts[i]; j < s->matrix->columns; j++) {
            const bool wild = marks[number] > 0 && deviation_at(s, j) > wild_deviation;
            if (wild || isnan(s->row[j])) missing->columns[at++] = (int32_t)j;
            if (!wild || listed >= FLAWS_LISTED_MAX) continue;
            flaws->wild_list[2 * listed] = (double)number + 1;
            flaws->wild_list[2 * listed++ + 1] = (double)j + 1;
        }
    }
    pager_leave(&pager);
}

/* The first moments may have met the flaws, so they start again from the medians. A column that the
 * sample missed starts from zero, and needs the second round. */
static planted_status measure_again(const Job *job, const FlawSearch *s, DataMatrix *data) {
    const int64_t n = s->matrix->columns;
    if (data->centered) COPY(data->mean, s->centers, n);
    if (s->largest_size > 0) data->gain = data_gain_for(s->matrix, s->largest_size);
    TRY(data_refresh(job, data));
    TRY(data_recentre(job, data));
    return s->sampled < s->all_rows && data->missing.share > 0 ? data_recentre(job, data)
                                                               : PLANTED_OK;
}

planted_status find_flaws(const Job *job, DataMatrix *data, bool keep_outliers, const char *what,
                          Flaws *flaws) {
    const int64_t n = data->matrix.columns, rows = data->matrix.rows, all_rows = data->all_rows;
    const int64_t sampled =
        smaller(all_rows, smaller(SAMPLE_ROWS, larger(SAMPLE_ROWS_MIN, SAMPLE_CELLS / n)));
    FlawSearch s = {&data->matrix,
                    keep_outliers,
                    all_rows,
                    sampled,
                    .sample = NEW(job->scratch, double, sampled *n),
                    .centers = NEW(job->scratch, double, n),
                    .inverse_scales = NEW(job->scratch, double, n),
                    .fill_value = NAN,
                    .fill_log_chances = NEW(job->scratch, double, n),
                    .row = NEW(job->scratch, double, n)};
    int64_t *starts = NEW(job->scratch, int64_t, rows + 1);
    double *marks = NEW(job->scratch, double, all_rows + 2);
    *flaws = (Flaws){.wild_list = NEW(job->scratch, double, 2 * FLAWS_LISTED_MAX),
                     .dropped_list = NEW(job->scratch, double, FLAWS_LISTED_MAX)};
    TRY(job_memory(job));
    TRY(take_sample(job, data, &s));
    measure_columns(&s, data->centered);
    TRY(mark_rows(job, data, &s, what, starts, marks));
    data->passes++;
    flaws->typical_level = s.typical_scale;
    flaws->missing_cells = (int64_t)marks[all_rows];
    if (dot(marks, marks, all_rows + 1) > 0) {
        data->missing = (MissingCells){starts, NEW(job->scratch, int32_t, starts[rows]),
                                       .values = NEW(job->scratch, float, starts[rows])};
        data->weights = NEW(job->scratch, float, rows);
        data->presence = NEW(job->scratch, double, n);
        TRY(job_memory(job));
        list_flaws(data, &s, marks, flaws);
        TRY(data_sum(job, data, flaws->wild_list, 2 * FLAWS_LISTED_MAX));
        data->kept_rows = all_rows - flaws->dropped_rows;
        if (data->kept_rows < 2)
            return BAD_DATA(job->error, "fewer than two rows of %s hold any numbers", what);
        TRY(measure_again(job, &s, data));
    }
    return data_is_finite(data)
               ? PLANTED_OK
               : BAD_DATA(job->error, "some entries of %s are over 1e18 times the size of others",
                          what);
}

/* The first few of a list of rows, or of pairs of row and column. */
static const char *first_few(Arena *arena, const double *list, int64_t count, bool pairs) {
    enum { NAMED = 3 };
    const char *text = "";
    for (int64_t i = 0; text && i < smaller(count, NAMED); i++)
        text = pairs ? arena_print(arena, "%s%srow %.0f, column %.0f", text, i ? "; " : "",
                                   list[2 * i], list[2 * i + 1])
                     : arena_print(arena, "%s%s%.0f", text, i ? ", " : "", list[i]);
    if (text && count > NAMED)
        text = arena_print(arena, "%s and %" PRId64 " more", text, count - NAMED);
    return text ? text : "";
}

void warn_of_flaws(const Job *job, const Flaws *flaws, const char *what) {
    const bool one_cell = flaws->wild_cells == 1, one_row = flaws->dropped_rows == 1;
    if (flaws->wild_cells)
        result_warn(job->result,
                    "left out %s of %s (%s); " OPTION("keep-outliers true") " keeps %s",
                    one_cell ? "a wild cell" : "wild cells", what,
                    first_few(job->scratch, flaws->wild_list, flaws->wild_cells, true),
                    one_cell ? "it" : "them");
    if (flaws->dropped_rows)
        result_warn(job->result,
                    "left out %s %s of %s, %s empty or one value "
                    "throughout; " OPTION("keep-outliers true") " keeps "
                                                                "any row with numbers",
                    one_row ? "row" : "rows",
                    first_few(job->scratch, flaws->dropped_list, flaws->dropped_rows, false), what,
                    one_row ? "which is" : "which are");
}
