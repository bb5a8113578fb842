# The command line, and its MPI twin where MPI is present.
pkg_check_modules(CLI_NEEDS REQUIRED IMPORTED_TARGET cairo jansson popt zlib)

# `planted reproduce` carries its specs inside it, as strings of bytes.
set(shipped_specs "")
foreach(name spike-error trajectories hitting-times conjecture reuse phase-retrieval two-layer)
  set(spec ${PROJECT_SOURCE_DIR}/examples/sweeps/${name}.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${spec})
  file(READ ${spec} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(MAKE_C_IDENTIFIER ${name} identifier)
  string(APPEND shipped_specs "static const char ${identifier}_spec[] = \"${bytes}\";\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/shipped_specs.h CONTENT "@shipped_specs@" @ONLY)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/cli/(team/|formats/(matlab|hdf5|tiff|statistics)\\.c)")
add_library(cli_core OBJECT ${cli_sources})
target_include_directories(cli_core PUBLIC cli)
target_include_directories(cli_core SYSTEM PRIVATE ${generated})
target_link_libraries(cli_core PUBLIC planted_static PkgConfig::CLI_NEEDS)

# A format's library is loaded only when such a file is read: HDF5 alone would double every start.
function(add_optional_reader name source module library header)
  pkg_check_modules(${name} QUIET ${module})
  find_library(${name}_FILE ${library} HINTS ${${name}_LIBRARY_DIRS})
  find_path(${name}_HEADERS ${header} HINTS ${${name}_INCLUDE_DIRS})
  set(soname "")
  if(${name}_FILE AND ${name}_HEADERS)
    execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${name}_FILE} OUTPUT_VARIABLE headers)
    string(REGEX REPLACE ".*SONAME +([^\n]+).*" "\\1" soname "${headers}")
    target_sources(cli_core PRIVATE cli/formats/${source}.c)
    target_include_directories(cli_core SYSTEM PRIVATE ${${name}_HEADERS} ${${name}_INCLUDE_DIRS})
  endif()
  target_compile_definitions(cli_core PRIVATE ${name}_SONAME="${soname}")
endfunction()
add_optional_reader(MATIO matlab matio matio matio.h)
add_optional_reader(HDF5 hdf5 hdf5 hdf5 hdf5.h)
add_optional_reader(TIFF tiff libtiff-4 tiff tiffio.h)
add_optional_reader(READSTAT statistics readstat readstat readstat.h)
target_link_libraries(cli_core PUBLIC ${CMAKE_DL_LIBS})

add_executable(planted_cli cli/team/alone.c)
set_target_properties(planted_cli PROPERTIES OUTPUT_NAME planted)
target_link_libraries(planted_cli PRIVATE cli_core)

add_custom_command(
  OUTPUT planted.1
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/man-page $<TARGET_FILE:planted_cli> > planted.1
  DEPENDS planted_cli scripts/man-page)
add_custom_target(man_page ALL DEPENDS planted.1)

find_package(MPI COMPONENTS C QUIET)
if(MPI_C_FOUND)
  add_executable(planted-mpi cli/team/mpi.c)
  target_link_libraries(planted-mpi PRIVATE cli_core MPI::MPI_C)
endif()
