cmake_minimum_required(VERSION 3.21)
project(wavec VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A compiler from SPIR-V to AMD GPU machine code")

option(WAVEC_PROGRAM "Build the wavec program, which needs jansson" ${PROJECT_IS_TOP_LEVEL})
option(WAVEC_TESTS "Build the tests, examples and benchmarks, which need cmocka" ${PROJECT_IS_TOP_LEVEL})
option(WAVEC_INSTALL "Install the libraries, their headers and the manual" ${PROJECT_IS_TOP_LEVEL})
option(WAVEC_WERROR "Treat warnings as errors" OFF)
option(WAVEC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WAVEC_FUZZ "Build tests/fuzz for libFuzzer, which needs clang" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

# Constant folding and the simulator must round each float operation as written.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wundef
                    -Wstrict-prototypes -Wmissing-prototypes)
# Fields that an initialiser leaves out are meant to be zero.
add_compile_options($<$<C_COMPILER_ID:Clang,AppleClang>:-Wno-missing-field-initializers>)
if(WAVEC_WERROR)
  add_compile_options(-Werror)
endif()
if(WAVEC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(WAVEC_FUZZ)
  # Tracing every comparison would take two thirds of the time. Dictionaries do that job.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp)
endif()

# The whole library with its internal names, for the simulator, the tests and the benchmarks.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/sim/")
add_library(wavec_core STATIC ${core_sources})
target_include_directories(wavec_core PUBLIC include src)
target_link_libraries(wavec_core PUBLIC m)
include(cmake/Profile.cmake)
add_subdirectory(src/sim)

include(cmake/Libraries.cmake)
add_public_library(wavec wavec_core)
add_public_library(wavec_sim wavec_sim Threads::Threads)
if(WAVEC_INSTALL)
  include(cmake/Install.cmake)
endif()

if(WAVEC_PROGRAM)
  add_subdirectory(cli)
  add_subdirectory(driver)
endif()
if(WAVEC_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
