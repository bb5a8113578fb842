#include "formats/advice.h"

#include "support.h"

/* The path is the code's argument, so that no name can be taken for code. */
#define BY_PYTHON(modules, code) "python3 -c \"import sys, " modules "; " code "\""
#define BY_PANDAS(reader) \
    BY_PYTHON("pandas", "pandas." reader "(sys.argv[1]).to_csv('table.csv', index=False)")

static const struct {
    const char *endings, *what, *command;
} conversions[] = {
    {".xlsx|.xlsm|.xls|.xlsb|.ods", "a workbook. Save its sheet as CSV UTF-8, or run",
     BY_PANDAS("read_excel")},
    {".parquet|.pq", "a Parquet file. Convert it with", BY_PANDAS("read_parquet")},
    {".feather|.arrow", "an Arrow file. Convert it with", BY_PANDAS("read_feather")},
    {".fits|.fit|.fts|.fits.gz|.fz", "a FITS file. Convert an image or a cube with",
     BY_PYTHON("numpy, astropy.io.fits as f", "numpy.save('data.npy', f.getdata(sys.argv[1]))")},
    {".edf|.bdf|.fif|.set", "a recording. Convert it, with a row for each time, by",
     BY_PYTHON("numpy, mne", "numpy.save('data.npy', mne.io.read_raw(sys.argv[1]).get_data().T)")},
    {".nii|.nii.gz", "a NIfTI image. Convert it, with the volumes first, by",
     BY_PYTHON("numpy, nibabel",
               "numpy.save('data.npy', nibabel.load(sys.argv[1]).get_fdata().T)")},
    {".rds", "an R object. Convert it with",
     "Rscript -e \"write.csv(readRDS(commandArgs(TRUE)), 'table.csv', row.names = FALSE)\""},
    {".rda|.rdata", "an R workspace. Convert its first object with",
     "Rscript -e \"write.csv(get(load(commandArgs(TRUE))[1]), 'table.csv', row.names = FALSE)\""},
    {".zip", "an archive. Unpack it with", "unzip"},
    {".bz2", "compressed. Unpack it with", "bunzip2 -k"},
    {".xz", "compressed. Unpack it with", "unxz -k"},
};

static const char *shell_word(const char *text) {
    const char *word = *text == '-' ? "./" : "";
    for (size_t span = 0; *text; text += span) {
        span = *text == '\'' ? 1 : strcspn(text, "'");
        word =
            *text == '\'' ? formatted("%s'\\''", word) : formatted("%s%.*s", word, (int)span, text);
    }
    return formatted("'%s'", word);
}

const char *conversion_advice(const char *path) {
    for (int i = 0; i < COUNT_OF(conversions); i++)
        if (ends_in(conversions[i].endings, path))
            return formatted("it is %s: %s %s", conversions[i].what, conversions[i].command,
                             shell_word(path));
    return NULL;
}
