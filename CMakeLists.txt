cmake_minimum_required(VERSION 3.21)
project(wavec VERSION 0.1.0 LANGUAGES C)

option(WAVEC_WERROR "Treat warnings as errors" OFF)
option(WAVEC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

# Constant folding and the simulator must round each float operation as written.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wundef
                    -Wstrict-prototypes -Wmissing-prototypes)
if(WAVEC_WERROR)
  add_compile_options(-Werror)
endif()
if(WAVEC_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/sim/")
add_library(wavec_core STATIC ${core_sources})
target_include_directories(wavec_core PUBLIC include src)
target_link_libraries(wavec_core PUBLIC m)

enable_testing()
foreach(part src/sim cli tests bench)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt)
    add_subdirectory(${part})
  endif()
endforeach()
