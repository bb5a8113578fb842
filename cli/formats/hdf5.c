/* Datasets in HDF5 files, which netCDF-4, NWB and NeXus files are too. */
#include "formats/readers.h"

#include <hdf5.h>
#include <math.h>

#define HDF5(name) LOADED(file, name)

/* H5F_ACC_RDONLY, whose macro would call the library before it is loaded. */
enum { READ_ONLY = 0 };

typedef struct {
    const InputFile *file;
    const char *list, *only;
    int arrays; /* of two axes or more */
} Listing;

static int rank_of(const InputFile *file, hid_t dataset, hsize_t *extents) {
    const hid_t space = HDF5(H5Dget_space)(dataset);
    const int rank = HDF5(H5Sget_simple_extent_dims)(space, extents, NULL);
    HDF5(H5Sclose)(space);
    return rank;
}

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *context) {
    Listing *listing = context;
    const InputFile *file = listing->file;
    const hid_t dataset =
        link->type == H5L_TYPE_HARD ? HDF5(H5Dopen2)(group, name, H5P_DEFAULT) : -1;
    if (dataset < 0) return 0;
    hsize_t extents[H5S_MAX_RANK] = {0};
    const int rank = rank_of(file, dataset, extents);
    if (rank > 0) listing->list = with_name(listing->list, name);
    listing->arrays += rank > 1;
    if (rank > 1 || (rank == 1 && !listing->only)) listing->only = formatted("%s", name);
    HDF5(H5Dclose)(dataset);
    return 0;
}

/* A file with one array, beside its axes and labels, need not name it. */
static planted_status open_dataset(const InputFile *file, hid_t root, hid_t *dataset) {
    *dataset = *file->member ? HDF5(H5Dopen2)(root, file->member, H5P_DEFAULT) : -1;
    if (*dataset >= 0) return PLANTED_OK;
    Listing listing = {file, .list = ""};
    HDF5(H5Lvisit)(root, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &listing);
    if (!*file->member && (listing.arrays == 1 || same(listing.list, listing.only)))
        *dataset = HDF5(H5Dopen2)(root, listing.only, H5P_DEFAULT);
    if (*dataset >= 0) return PLANTED_OK;
    return listing.only ? WRONG_DATA("name one of its datasets after a colon: %s", listing.list)
                        : WRONG_DATA("it holds no arrays");
}

static double attribute(const InputFile *file, hid_t dataset, const char *name, double otherwise) {
    const hid_t found = HDF5(H5Aopen)(dataset, name, H5P_DEFAULT);
    if (found < 0) return otherwise;
    const hid_t space = HDF5(H5Aget_space)(found);
    double value = otherwise;
    if (HDF5(H5Sget_simple_extent_npoints)(space) == 1)
        HDF5(H5Aread)(found, *HDF5(H5T_NATIVE_DOUBLE_g), &value);
    HDF5(H5Sclose)(space);
    HDF5(H5Aclose)(found);
    return value;
}

/* The attributes by which netCDF's conventions pack numbers and mark the missing ones. */
static void unpack(const InputFile *file, hid_t dataset, const planted_matrix *matrix,
                   void *cells) {
    const double fill = attribute(file, dataset, "_FillValue", NAN),
                 missing = attribute(file, dataset, "missing_value", NAN),
                 scale = attribute(file, dataset, "scale_factor", 1),
                 offset = attribute(file, dataset, "add_offset", 0);
    if (isnan(fill) && isnan(missing) && scale == 1 && offset == 0) return;
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->columns; j++) {
            const double cell = planted_matrix_at(matrix, i, j);
            set_cell(cells, matrix->type, i * matrix->columns + j,
                     cell == fill || cell == missing ? NAN : cell * scale + offset);
        }
}

static planted_status read_dataset(const InputFile *file, hid_t dataset, Numbers *numbers) {
    const hid_t stored = HDF5(H5Dget_type)(dataset);
    const H5T_class_t kind = HDF5(H5Tget_class)(stored);
    const size_t size = HDF5(H5Tget_size)(stored);
    HDF5(H5Tclose)(stored);
    if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM)
        return WRONG_DATA("it is not an array of real numbers; save a table of records as CSV");
    hsize_t extents[H5S_MAX_RANK] = {0};
    SignalShape shape = {.axes = rank_of(file, dataset, extents)};
    for (int axis = 0; axis < SHAPE_AXES_MAX; axis++)
        shape.extent[axis] = (int64_t)extents[axis];
    TRY(check_extents(file->size, shape, size));
    const planted_type type = attribute(file, dataset, "add_offset", 0) != 0
                                  ? PLANTED_FLOAT64
                                  : type_for(kind == H5T_FLOAT, size);
    void *cells = numbers_create(shape, type, numbers);
    const hid_t native =
        type == PLANTED_FLOAT32 ? *HDF5(H5T_NATIVE_FLOAT_g) : *HDF5(H5T_NATIVE_DOUBLE_g);
    if (HDF5(H5Dread)(dataset, native, H5S_ALL, H5S_ALL, H5P_DEFAULT, cells) < 0)
        return WRONG_DATA("it is damaged, or compressed by a filter that HDF5 lacks here; "
                          "h5repack -f GZIP=1, where it can be read, makes a plain copy");
    unpack(file, dataset, &numbers->matrix, cells);
    return PLANTED_OK;
}

planted_status read_hdf5(const InputFile *file, Numbers *numbers) {
    HDF5(H5open)();
    HDF5(H5Eset_auto2)(H5E_DEFAULT, NULL, NULL);
    const hid_t root = HDF5(H5Fopen)(file->name, READ_ONLY, H5P_DEFAULT);
    if (root < 0)
        return WRONG_DATA("it is not an HDF5 file, or it is truncated or being written%s",
                          ends_in(".nc", file->name) ? "; nccopy -k nc4 converts classic netCDF"
                                                     : "");
    hid_t dataset = -1;
    planted_status status = open_dataset(file, root, &dataset);
    if (status == PLANTED_OK) status = read_dataset(file, dataset, numbers);
    if (dataset >= 0) HDF5(H5Dclose)(dataset);
    HDF5(H5Fclose)(root);
    return status;
}
