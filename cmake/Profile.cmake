# Profile-guided optimisation of the compiler, with GCC. Its time is spread thinly over code that
# runs once for each shader, so the layout of that code matters more than any one loop.
#
# `make` builds with WAVEC_PROFILE=generate in build/profile, compiles bench/training and examples/
# with that, and then builds build/release with WAVEC_PROFILE=use. The output is the same either way.
set(WAVEC_PROFILE "" CACHE STRING "generate, use, or nothing")
set(profile_folder ${PROJECT_SOURCE_DIR}/build/profile/counts)

if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR CMAKE_C_COMPILER_VERSION VERSION_LESS 11)
  return()
endif()
if(WAVEC_PROFILE STREQUAL generate)
  target_compile_options(wavec_core PRIVATE -fprofile-generate=${profile_folder}
                                            -fprofile-prefix-path=${PROJECT_BINARY_DIR})
  target_link_options(wavec_core INTERFACE -fprofile-generate)
elseif(WAVEC_PROFILE STREQUAL use)
  # Code that the training does not reach is still optimised for speed. GCC's warnings about paths
  # that it has unrolled by the profile would differ from one profile to the next.
  set(quiet -Wno-stringop-overflow -Wno-array-bounds -Wno-maybe-uninitialized)
  target_compile_options(
    wavec_core PRIVATE -fprofile-use=${profile_folder} -fprofile-prefix-path=${PROJECT_BINARY_DIR}
                       -fprofile-partial-training -Wno-missing-profile -Wno-coverage-mismatch
                       ${quiet})
  # A profile turns these on. Most loops here run a few times, so copies of them only fill the caches
  # and the branch predictor.
  target_compile_options(
    wavec_core PRIVATE -fno-unroll-loops -fno-peel-loops -fno-tracer -fno-tree-vectorize
                       -fno-unswitch-loops -fno-split-loops -fno-ipa-cp-clone)
  # `rep stos` is slow to start, and what is cleared here is small.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(wavec_core PRIVATE -mstringop-strategy=libcall)
  endif()
endif()

# Most calls cross files, and the profile tells which are worth inlining. GCC's own limits would
# leave out the code that runs once for each shader. Every link then takes half a minute, which is
# too much for the many tests.
if(WAVEC_PROFILE STREQUAL use AND NOT WAVEC_TESTS)
  set(whole_program
      -flto=auto --param=hot-bb-count-ws-permille=999 --param=max-inline-insns-auto=220
      --param=max-inline-insns-single=400 --param=large-function-growth=400
      --param=large-stack-frame-growth=3000)
  set(CMAKE_AR ${CMAKE_C_COMPILER_AR})
  set(CMAKE_RANLIB ${CMAKE_C_COMPILER_RANLIB})
  target_compile_options(wavec_core PRIVATE ${whole_program})
  target_link_options(wavec_core INTERFACE ${whole_program} ${quiet})
  set(prelink_options ${whole_program} ${quiet} -flinker-output=nolto-rel -ffunction-sections)
endif()
