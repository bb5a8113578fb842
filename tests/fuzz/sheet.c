/* The CSV reader, and a fit of any small table that it gives. */
#include "tables/csv.h"
#include "tables/matrix.h"
#include "tables/views.h"

#include <math.h>
#include <stdlib.h>

planted_status read_and_use_csv(const char *path, planted_error *error);

static void fit(const planted_table *table, const char *target) {
    planted_options *options = keep(KEPT_OPTIONS, planted_index_options_create());
    planted_result *result = NULL;
    planted_options_set(options, "target", target, NULL);
    if (planted_index_fit(table, options, NULL, &result, NULL) != PLANTED_OK) return;
    keep(KEPT_RESULT, result);
    if (isnan(planted_result_vector(result, "direction", NULL)[0] +
              planted_result_number(result, "r2") + planted_result_number(result, "p_value")))
        abort();
}

static planted_status use_sheet(const char *path) {
    Sheet sheet;
    Numbers numbers;
    planted_table *table = NULL;
    TRY(csv_read(path, (CsvOptions){.missing = "-7,void"}, &sheet));
    const Selection selections[] = {{0}, {0}, {"1:3,b", NULL}, {NULL, "2"}};
    for (int i = 0; i < COUNT_OF(selections); i++)
        if (sheet_matrix(&sheet, (MatrixRequest){true, true, i % 2, .selection = selections[i]},
                         &numbers) == PLANTED_OK)
            planted_missing_code(&numbers.matrix);
    TRY(sheet_table(&sheet, &table));
    if (sheet.rows * sheet.columns <= 60)
        fit(table, sheet.names ? sheet.names[sheet.columns - 1] : "x1");
    return PLANTED_OK;
}

planted_status read_and_use_csv(const char *path, planted_error *error) {
    const planted_status status = use_sheet(path);
    release_all();
    *error = failure;
    return status;
}
