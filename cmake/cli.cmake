# The command line, and its MPI twin where MPI is present.
pkg_check_modules(CLI_NEEDS REQUIRED IMPORTED_TARGET cairo jansson popt)
find_library(CSV_LIBRARY csv REQUIRED)

# `planted reproduce` carries its specs inside it, as strings of bytes.
set(shipped_specs "")
foreach(name spike-error trajectories hitting-times conjecture)
  set(spec ${PROJECT_SOURCE_DIR}/examples/sweeps/${name}.json)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${spec})
  file(READ ${spec} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(MAKE_C_IDENTIFIER ${name} identifier)
  string(APPEND shipped_specs "static const char ${identifier}_spec[] = \"${bytes}\";\n")
endforeach()
file(CONFIGURE OUTPUT ${generated}/shipped_specs.h CONTENT "@shipped_specs@" @ONLY)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/cli/team/")
add_library(cli_core OBJECT ${cli_sources})
target_include_directories(cli_core PUBLIC cli)
target_include_directories(cli_core SYSTEM PRIVATE ${generated})
target_link_libraries(cli_core PUBLIC planted_static PkgConfig::CLI_NEEDS ${CSV_LIBRARY})

add_executable(planted_cli cli/team/alone.c)
set_target_properties(planted_cli PROPERTIES OUTPUT_NAME planted)
target_link_libraries(planted_cli PRIVATE cli_core)

find_package(MPI COMPONENTS C QUIET)
if(MPI_C_FOUND)
  add_executable(planted-mpi cli/team/mpi.c)
  target_link_libraries(planted-mpi PRIVATE cli_core MPI::MPI_C)
endif()
