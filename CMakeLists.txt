cmake_minimum_required(VERSION 3.22)
project(blurd VERSION 0.1.0 LANGUAGES C DESCRIPTION "A headless blur daemon")

option(BLURD_WIDE_SIMD "On x86-64, build kernels for AVX2 and AVX-512 too" ON)
option(BLURD_FUZZ "Build the fuzzers, which need clang" OFF)
option(BLURD_TESTS "Build the tests, which need cmocka" OFF)
option(BLURD_BENCH "Build the benchmark, which needs OpenCV and a C++ compiler" OFF)
option(BLURD_WERROR "Make warnings errors" OFF)
set(BLURD_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
include(CheckLanguage)
if(NOT CMAKE_CXX_COMPILER)
    # One may have been installed since the last look.
    unset(CMAKE_CXX_COMPILER CACHE)
    check_language(CXX)
endif()
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

include(GNUInstallDirs)
include(cmake/Generate.cmake)
include(cmake/Parts.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 BLURD_VERSION="${PROJECT_VERSION}")
if(BLURD_SANITIZE)
    add_compile_options(-fsanitize=${BLURD_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    # The vptr check probes memory through a pipe, which the codec's sandbox forbids.
    add_compile_options(-fno-sanitize=vptr)
    add_link_options(-fsanitize=${BLURD_SANITIZE})
    # Instrumented loops may be too large for the unrolling that the kernels ask for.
    add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
    # GCC and clang have different ways to tell code which sanitizer is on.
    if(BLURD_SANITIZE MATCHES address)
        add_compile_definitions(BLURD_ASAN)
    elseif(BLURD_SANITIZE MATCHES thread)
        add_compile_definitions(BLURD_TSAN)
    endif()
endif()

if(BLURD_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Linked privately by every target that is the project's own source.
add_library(strict INTERFACE)
target_compile_options(strict INTERFACE
    -Wall -Wextra -Wconversion -Wvla
    "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${BLURD_WERROR}>:-Werror>)

add_custom_target(programs ALL)
add_subdirectory(proto)
add_subdirectory(daemon)
add_subdirectory(client)
add_dependencies(programs blurd blurctl blur-file)
add_subdirectory(packaging)
report_parts()

if(BLURD_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
if(BLURD_TESTS OR BLURD_BENCH)
    enable_testing()
    add_subdirectory(tests)
endif()
