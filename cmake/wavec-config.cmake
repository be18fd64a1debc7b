# Defines wavec::wavec_shared, wavec::wavec_static, wavec::wavec_sim_shared and wavec::wavec_sim_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/wavec-targets.cmake)
