#include "formats/formats.h"

#include "formats/advice.h"
#include "formats/readers.h"

#include <errno.h>
#include <sys/stat.h>

typedef struct {
    const char *name, *endings;
    const char *library, *soname;
    ArrayReader *read_array;
    SheetReader *read_sheet;
} OwnFormat;

static const OwnFormat own_formats[] = {
    {".mat", ".mat", "matio", MATIO_SONAME, .read_array = read_matlab},
    {"HDF5", ".h5|.hdf5|.hdf|.he5|.h5ad|.nwb|.nxs|.nc", "HDF5", HDF5_SONAME,
     .read_array = read_hdf5},
    {"TIFF", ".tif|.tiff", "libtiff", TIFF_SONAME, .read_array = read_tiff},
    {"Stata", ".dta", "ReadStat", READSTAT_SONAME, .read_sheet = read_statistics},
    {"SPSS", ".sav|.zsav|.por", "ReadStat", READSTAT_SONAME, .read_sheet = read_statistics},
    {"SAS", ".sas7bdat|.xpt", "ReadStat", READSTAT_SONAME, .read_sheet = read_statistics},
};

/* These are text, though the library would take some for IDX. So is any name that nobody claims. */
#define TEXT_ENDINGS ".csv|.tsv|.txt|.csv.gz|.tsv.gz|.txt.gz|.tab.gz|.dat.gz|.data.gz"
#define SHEET_LIBRARY "ReadStat"

/* The file's name ends at the path's end, or at a colon after its ending. */
static const OwnFormat *own_format(const char *path, InputFile *file) {
    for (const char *end = path; *end++;) {
        if (*end && *end != ':') continue;
        *file =
            (InputFile){formatted("%.*s", (int)(end - path), path), .member = end + (*end == ':')};
        for (int i = 0; i < COUNT_OF(own_formats); i++)
            if (ends_in(own_formats[i].endings, file->name)) return &own_formats[i];
    }
    return NULL;
}

static planted_status open_with(const OwnFormat *format, InputFile *file) {
    struct stat about;
    if (stat(file->name, &about) != 0)
        return FAIL(PLANTED_IO_FAILED, "%s: cannot open it: %s", file->name, strerror(errno));
    if (!S_ISREG(about.st_mode)) return WRONG_DATA("it is not a regular file");
    file->size = about.st_size;
    if (!format->read_array && !format->read_sheet)
        return WRONG_DATA("this build cannot read %s files; install %s, and build again",
                          format->name, format->library);
    file->library = dlopen(format->soname, RTLD_LAZY);
    return file->library ? PLANTED_OK
                         : WRONG_DATA("reading it needs %s: %s", format->library, dlerror());
}

bool holds_array(const char *path) {
    InputFile file;
    const OwnFormat *format = own_format(path, &file);
    if (format) return !same(format->library, SHEET_LIBRARY);
    return !ends_in(TEXT_ENDINGS, path) && !conversion_advice(path) && planted_array_claims(path);
}

bool is_column_major(const char *path) {
    InputFile file;
    return own_format(path, &file) == own_formats;
}

planted_status read_array(const char *path, const planted_options *options, Numbers *numbers) {
    InputFile file;
    const OwnFormat *format = own_format(path, &file);
    if (format) {
        TRY(blame(path, open_with(format, &file)));
        return blame(path, format->read_array(&file, numbers));
    }
    planted_array *array = NULL;
    TRY(planted_array_load(path, options, &array, &failure));
    *numbers = (Numbers){.matrix = planted_array_matrix(keep(KEPT_ARRAY, array))};
    const int64_t *extent = planted_array_shape(array, &numbers->shape.axes);
    memcpy(numbers->shape.extent, extent, (size_t)numbers->shape.axes * sizeof *extent);
    return PLANTED_OK;
}

planted_status read_sheet(const char *path, CsvOptions options, const char *target, Sheet *sheet) {
    InputFile file;
    const OwnFormat *format = own_format(path, &file);
    if (format) {
        TRY(blame(path, open_with(format, &file)));
        return blame(path, format->read_sheet(&file, target, sheet));
    }
    /* Instruments often give plain text the ending of a workbook, so it is tried first. */
    const planted_status status = csv_read(path, options, sheet);
    if (status == PLANTED_BAD_DATA && conversion_advice(path))
        describe_failure("%s", conversion_advice(path));
    return blame(path, status);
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
        if (own_formats[i].read_array || own_formats[i].read_sheet)
            add_name(&list, own_formats[i].name);
    add_name(&list, "CSV");
    return joined(list);
}

const char *prior_format_names(void) {
    Alternatives list = {0};
    const planted_format_info *format = NULL;
    for (int i = 0; (format = planted_format_describe(i)); i++)
        if (format->holds_prior) add_name(&list, format->name);
    return joined(list);
}
