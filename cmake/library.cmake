# libplanted, shared and static.
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
set(library_modules sleef libprotobuf-c libzip jansson zlib libutf8proc)
pkg_check_modules(LIBRARY_NEEDS REQUIRED IMPORTED_TARGET ${library_modules})
include(cmake/blas.cmake)
find_program(PROTOC_C protoc-c REQUIRED)
set(library_needs OpenMP::OpenMP_C Threads::Threads PkgConfig::LIBRARY_NEEDS m ${blas_libraries})
if(SKBUILD)
  add_link_options(LINKER:--exclude-libs,ALL LINKER:-z,defs -s)
endif()

set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/model.pb-c.c ${generated}/model.pb-c.h
  COMMAND ${PROTOC_C} --c_out=${generated} model.proto
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src/formats/onnx
  DEPENDS src/formats/onnx/model.proto)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
file(GLOB kernel_sources CONFIGURE_DEPENDS src/kernels/*.c)
list(FILTER kernel_sources EXCLUDE REGEX "dispatch\\.c$")
list(REMOVE_ITEM library_sources ${kernel_sources})

add_library(planted_core OBJECT ${library_sources} ${generated}/model.pb-c.c)
target_include_directories(planted_core PRIVATE include src)
target_include_directories(planted_core SYSTEM PRIVATE ${generated})
target_compile_definitions(planted_core PRIVATE PLANTED_VERSION="${PROJECT_VERSION}")
target_link_libraries(planted_core PRIVATE ${library_needs})
set(library_objects $<TARGET_OBJECTS:planted_core>)

macro(add_kernel_set name)
  string(TOUPPER ${name} capitals)
  add_library(kernels_${name} OBJECT ${kernel_sources})
  target_include_directories(kernels_${name} PRIVATE src)
  target_compile_definitions(kernels_${name} PRIVATE KERNEL_SET=${name} KERNEL_${capitals})
  target_compile_options(kernels_${name} PRIVATE -ffp-contract=fast -fopenmp-simd ${ARGN})
  list(APPEND library_objects $<TARGET_OBJECTS:kernels_${name}>)
endmacro()

add_kernel_set(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernel_set(avx2 -mavx2 -mfma)
  add_kernel_set(avx512 -mavx512f -mavx512dq -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
  add_kernel_set(neon)
endif()

add_library(planted_shared SHARED ${library_objects})
set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(planted_shared PUBLIC ${public_headers})
target_link_libraries(planted_shared PRIVATE ${library_needs})
set_target_properties(planted_shared PROPERTIES
  OUTPUT_NAME planted VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Hidden symbols still collide in a static link, so the archive holds one merged object in which
# they are local.
set(merged ${generated}/planted.o)
add_custom_command(
  OUTPUT ${merged}
  COMMAND ${CMAKE_LINKER} -r -o ${merged} ${library_objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
  DEPENDS ${library_objects} planted_shared
  COMMAND_EXPAND_LISTS)
add_library(planted_static STATIC ${merged})
target_include_directories(planted_static PUBLIC include)
target_link_libraries(planted_static PRIVATE ${library_needs})
set_target_properties(planted_static PROPERTIES OUTPUT_NAME planted LINKER_LANGUAGE C)

# For tests and benchmarks, which reach behind the public API.
add_library(planted_internals STATIC EXCLUDE_FROM_ALL ${library_objects})
target_include_directories(planted_internals PUBLIC include src)
target_link_libraries(planted_internals PUBLIC ${library_needs})
