pkg_check_modules(TEST_NEEDS REQUIRED IMPORTED_TARGET cmocka)

function(add_test_program name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${unit_tests})
  string(REGEX REPLACE "/(test_)?" "_" name ${source})
  string(REPLACE ".c" "" name ${name})
  add_test_program(${name} ${source} planted_internals PkgConfig::TEST_NEEDS)
  target_include_directories(${name} PRIVATE .)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

target_link_options(api_failures PRIVATE LINKER:--wrap=calloc,--wrap=free)

add_test_program(gradient_error prior/gradient_error.c planted_internals)

# Each example is linked both ways, as a user would, and must find its direction.
set(direction_found "^cosine (0\\.9[4-9]|1\\.0)[0-9]*\n$")
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.c)
foreach(source ${examples})
  get_filename_component(stem ${source} NAME_WE)
  foreach(linkage shared static)
    set(name example_${stem}_${linkage})
    add_test_program(${name} ${source} planted_${linkage} m)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${direction_found})
  endforeach()
endforeach()

# So does each release's copy of them, which nobody edits.
file(GLOB examples CONFIGURE_DEPENDS data/released/*/*.c)
foreach(source ${examples})
  string(REGEX REPLACE ".*/(.*)/(.*)\\.c" "released_\\1_\\2" name ${source})
  add_test_program(${name} ${source} planted_shared m)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION ${direction_found})
endforeach()

if(NOT PLANTED_COMMAND)
  return()
endif()

# The readers as a fuzzer drives them. `replay` runs its findings in every build.
file(GLOB table_sources ${PROJECT_SOURCE_DIR}/cli/tables/*.c)
add_library(readers OBJECT fuzz/readers.c fuzz/sheet.c ${table_sources} ../cli/support.c
                           ../cli/numbers.c)
target_include_directories(readers PRIVATE ../cli)
target_link_libraries(readers PUBLIC planted_internals)
add_test_program(replay fuzz/replay.c readers)
if(CMAKE_C_COMPILER_ID STREQUAL Clang)
  add_test_program(fuzzer fuzz/fuzzer.c readers -fsanitize=fuzzer)
  set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The package as a wheel would hold it, but made of links. Python cannot load a sanitised library.
if(NOT PLANTED_SANITIZE)
  set(package ${PROJECT_BINARY_DIR}/python/planted)
  file(MAKE_DIRECTORY ${package})
  file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/planted/*.py)
  foreach(file ${modules} ${PROJECT_BINARY_DIR}/libplanted.so)
    get_filename_component(name ${file} NAME)
    file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
  endforeach()
  add_test(NAME python
           COMMAND ${PLANTED_PYTHON} -m pytest -q -p no:cacheprovider tests/python
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT
    "PLANTED_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_BINARY_DIR}/python" COST 50)
endif()

# The other Python files drive the command line. Each is a test, so that they run side by side. Idle
# threads then must not spin.
file(GLOB_RECURSE command_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)
list(FILTER command_tests EXCLUDE REGEX "^(python|installed)/")
foreach(source ${command_tests})
  string(REGEX REPLACE "/(test_)?" "_" name ${source})
  add_test(NAME ${name}
           COMMAND ${PLANTED_PYTHON} -m pytest -q -p no:cacheprovider tests/${source}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "PLANTED_BUILD=${PROJECT_BINARY_DIR};OMP_WAIT_POLICY=passive;LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt")
endforeach()
