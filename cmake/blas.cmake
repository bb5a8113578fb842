# Finds BLAS and LAPACK. Sets `blas_libraries` to link with, and for planted.pc either
# `blas_modules` or `blas_flags`.
include(CheckFunctionExists)
include(CMakeDependentOption)
include(CMakePushCheckState)

# OpenBLAS is preferred, unless the builder has chosen in one of FindBLAS's ways.
if(NOT BLA_VENDOR AND NOT DEFINED ENV{BLA_VENDOR} AND NOT LAPACK_LIBRARIES)
  pkg_check_modules(OPENBLAS IMPORTED_TARGET openblas)
  set(blas_is_module ${OPENBLAS_FOUND})
endif()
if(blas_is_module)
  set(blas_libraries PkgConfig::OPENBLAS)
  set(blas_modules openblas)
  set(blas_is_openblas ON)
else()
  set(BLA_SIZEOF_INTEGER 4)
  find_package(BLAS REQUIRED)
  find_package(LAPACK REQUIRED)
  set(blas_libraries ${LAPACK_LINKER_FLAGS} ${LAPACK_LIBRARIES} ${BLAS_LIBRARIES})
  list(REMOVE_DUPLICATES blas_libraries)
  string(JOIN " " blas_flags "" ${blas_libraries})
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_LIBRARIES ${blas_libraries})
  unset(blas_is_openblas CACHE) # the libraries may have changed since the last run
  check_function_exists(openblas_set_num_threads blas_is_openblas)
  cmake_pop_check_state()
endif()

cmake_dependent_option(PLANTED_OPENBLAS_THREADS "Hold OpenBLAS to one thread while planted calls it"
                       ON blas_is_openblas OFF)
if(PLANTED_OPENBLAS_THREADS)
  set_property(SOURCE src/linalg/blas.c cli/blas_threads.c
               APPEND PROPERTY COMPILE_DEFINITIONS PLANTED_OPENBLAS_THREADS)
endif()

# Inside Python, a shared OpenBLAS could bind to NumPy's, or NumPy to ours. So the package has a
# static copy, whose symbols are hidden.
if(SKBUILD AND blas_is_module)
  find_library(OPENBLAS_ARCHIVE libopenblas.a HINTS ${OPENBLAS_LIBRARY_DIRS} REQUIRED)
  set(blas_libraries ${OPENBLAS_ARCHIVE} -l:libgfortran.so.5)
endif()
