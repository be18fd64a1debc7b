# Somebody else's project. It takes wavec from a git repository if given one, and else as installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(wavec GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(wavec)
else()
  find_package(wavec 0.1 REQUIRED)
endif()

foreach(kind static shared)
  add_executable(embed_${kind} embed.c)
  target_link_libraries(embed_${kind} PRIVATE wavec::wavec_${kind} wavec::wavec_sim_${kind})
endforeach()
add_executable(version version.cpp)
target_link_libraries(version PRIVATE wavec::wavec_static)
