/* TIFF images and stacks of them, through libtiff. The pages are the first axis. */
#include "formats/readers.h"

#include <math.h>
#include <stdlib.h>
#include <tiffio.h>

#define LIBTIFF(name) LOADED(file, name)

/* The first numbers are the same in all pages of a stack. A chunk is a strip or a tile. */
typedef struct {
    uint32_t height, width;
    uint16_t channels, bits, format;
    uint32_t chunk_height, chunk_width;
    bool is_planar, is_tiled, is_thumbnail, is_luminance;
} Page;

static Page page_of(const InputFile *file, TIFF *tiff) {
    __typeof__(TIFFGetFieldDefaulted) *get = LIBTIFF(TIFFGetFieldDefaulted);
    Page page = {.is_tiled = LIBTIFF(TIFFIsTiled)(tiff)};
    uint16_t planes = 0, colours = 0;
    uint32_t kind = 0;
    get(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    get(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    get(tiff, TIFFTAG_SAMPLESPERPIXEL, &page.channels);
    get(tiff, TIFFTAG_BITSPERSAMPLE, &page.bits);
    get(tiff, TIFFTAG_SAMPLEFORMAT, &page.format);
    get(tiff, TIFFTAG_PLANARCONFIG, &planes);
    get(tiff, TIFFTAG_PHOTOMETRIC, &colours);
    get(tiff, TIFFTAG_SUBFILETYPE, &kind);
    get(tiff, page.is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, &page.chunk_height);
    get(tiff, page.is_tiled ? TIFFTAG_TILEWIDTH : TIFFTAG_IMAGEWIDTH, &page.chunk_width);
    if (!page.is_tiled && page.chunk_height > page.height) page.chunk_height = page.height;
    page.is_planar = planes == PLANARCONFIG_SEPARATE;
    page.is_thumbnail = kind & FILETYPE_REDUCEDIMAGE;
    page.is_luminance = colours == PHOTOMETRIC_YCBCR;
    return page;
}

static bool is_readable(const Page *page) {
    const bool is_real = page->format == SAMPLEFORMAT_IEEEFP,
               is_whole = page->format == SAMPLEFORMAT_UINT || page->format == SAMPLEFORMAT_INT;
    return !page->is_luminance && page->chunk_height > 0 && page->chunk_width > 0 &&
           (is_real ? page->bits == 32 || page->bits == 64
                    : is_whole && (page->bits == 8 || page->bits == 16 || page->bits == 32));
}

static double pixel_at(const Page *page, const void *chunk, int64_t at) {
    if (page->format == SAMPLEFORMAT_IEEEFP)
        return page->bits == 32 ? ((const float *)chunk)[at] : ((const double *)chunk)[at];
    const uint32_t bits = page->bits == 8    ? ((const uint8_t *)chunk)[at]
                          : page->bits == 16 ? ((const uint16_t *)chunk)[at]
                                             : ((const uint32_t *)chunk)[at];
    const bool is_negative = page->format == SAMPLEFORMAT_INT && bits >> (page->bits - 1);
    return is_negative ? bits - ldexp(1, page->bits) : bits;
}

typedef struct {
    void *cells;
    planted_type type;
    int64_t first; /* the cell at which the page starts */
} Target;

static void place_chunk(const Page *page, const void *chunk, int64_t top, int64_t left,
                        int64_t plane, Target to) {
    const int64_t together = page->is_planar ? 1 : page->channels,
                  height = least_of(page->chunk_height, page->height - top),
                  width = least_of(page->chunk_width, page->width - left);
    for (int64_t i = 0; i < height; i++)
        for (int64_t j = 0; j < width; j++)
            for (int64_t k = 0; k < together; k++)
                set_cell(to.cells, to.type,
                         to.first + ((top + i) * page->width + left + j) * page->channels + plane +
                             k,
                         pixel_at(page, chunk, (i * page->chunk_width + j) * together + k));
}

static planted_status read_page(const InputFile *file, TIFF *tiff, const Page *page, Target to) {
    const double line_bytes =
        (double)page->chunk_width * (page->is_planar ? 1 : page->channels) * page->bits / 8;
    if (line_bytes * page->chunk_height > unpacked_bytes_max(file->size)) return UNPACKS_TOO_FAR;
    void *chunk = must(calloc(page->chunk_height, (size_t)line_bytes));
    __typeof__(TIFFReadEncodedStrip) *read =
        page->is_tiled ? LIBTIFF(TIFFReadEncodedTile) : LIBTIFF(TIFFReadEncodedStrip);
    bool whole = true;
    uint32_t number = 0;
    for (int64_t plane = 0; plane < (page->is_planar ? page->channels : 1); plane++)
        for (int64_t top = 0; whole && top < page->height; top += page->chunk_height)
            for (int64_t left = 0; whole && left < page->width; left += page->chunk_width) {
                const int64_t lines = page->is_tiled
                                          ? page->chunk_height
                                          : least_of(page->chunk_height, page->height - top);
                const tmsize_t size = lines * (tmsize_t)line_bytes;
                whole = read(tiff, number++, chunk, size) == size;
                place_chunk(page, chunk, top, left, plane, to);
            }
    free(chunk);
    return whole ? PLANTED_OK
                 : WRONG_DATA("it is damaged or truncated, or libtiff lacks its compression");
}

/* ImageJ describes a stack in lines such as images=50. */
static int64_t described(const InputFile *file, TIFF *tiff, const char *key) {
    const char *text = NULL;
    LIBTIFF(TIFFGetField)(tiff, TIFFTAG_IMAGEDESCRIPTION, &text);
    const char *line =
        text && strncmp(text, "ImageJ", strlen("ImageJ")) == 0 ? strstr(text, key) : NULL;
    return line ? strtoll(line + strlen(key), NULL, 10) : 0;
}

static planted_status count_pages(const InputFile *file, TIFF *tiff, Page *first, int64_t *count) {
    const int64_t promised = described(file, tiff, "\nimages="),
                  channels = described(file, tiff, "\nchannels=");
    *count = 0;
    for (bool more = true; more;) {
        const Page page = page_of(file, tiff);
        if (!page.is_thumbnail && (*count)++ == 0) *first = page;
        if (!page.is_thumbnail && !is_readable(&page))
            return WRONG_DATA(
                "its pixels must be grey or RGB, in integers of 8, 16 or 32 bits, or floats");
        if (!page.is_thumbnail && (page.height != first->height || page.width != first->width ||
                                   page.channels != first->channels || page.bits != first->bits ||
                                   page.format != first->format))
            return WRONG_DATA("page %" PRId64 " differs from the first in its size or type",
                              *count);
        more = !LIBTIFF(TIFFLastDirectory)(tiff);
        if (more && !LIBTIFF(TIFFReadDirectory)(tiff))
            return WRONG_DATA("it is damaged or truncated");
    }
    if (promised > *count)
        return WRONG_DATA("it lists %" PRId64 " of its %" PRId64
                          " images, as ImageJ does above 4 GB; "
                          "save it as BigTIFF",
                          *count, promised);
    if (channels > 1 && channels < *count)
        warn("%s: its pages take turns among %" PRId64 " channels, and each is taken as a sample; "
             "split the channels first",
             file->name, channels);
    return PLANTED_OK;
}

static planted_status read_pages(const InputFile *file, TIFF *tiff, Numbers *numbers) {
    Page first = {0};
    int64_t count = 0;
    TRY(count_pages(file, tiff, &first, &count));
    SignalShape shape = {0};
    if (count != 1) shape.extent[shape.axes++] = count;
    shape.extent[shape.axes++] = first.height;
    shape.extent[shape.axes++] = first.width;
    if (first.channels != 1) shape.extent[shape.axes++] = first.channels;
    TRY(check_extents(file->size, shape, first.bits / 8));
    Target to = {.type = type_for(first.format == SAMPLEFORMAT_IEEEFP, first.bits / 8)};
    to.cells = numbers_create(shape, to.type, numbers);
    for (int more = LIBTIFF(TIFFSetDirectory)(tiff, 0); more && count > 0;
         more = LIBTIFF(TIFFReadDirectory)(tiff)) {
        const Page page = page_of(file, tiff);
        if (page.is_thumbnail) continue;
        TRY(read_page(file, tiff, &page, to));
        to.first += (int64_t)page.height * page.width * page.channels;
        count--;
    }
    return count == 0 ? PLANTED_OK : WRONG_DATA("it is damaged or truncated");
}

planted_status read_tiff(const InputFile *file, Numbers *numbers) {
    if (*file->member) return WRONG_DATA("a TIFF file has no named parts");
    LIBTIFF(TIFFSetWarningHandler)(NULL);
    LIBTIFF(TIFFSetErrorHandler)(NULL);
    TIFF *tiff = LIBTIFF(TIFFOpen)(file->name, "r");
    if (!tiff) return WRONG_DATA("it is not a TIFF file, or it is truncated");
    const planted_status status = read_pages(file, tiff, numbers);
    LIBTIFF(TIFFClose)(tiff);
    return status;
}
