# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#
# find_package(perf_counter) gives perf_counter::perf_counter, and
# perf_counter::static. Paths start from this file, so an installation can move.

if(NOT TARGET perf_counter::perf_counter)
  get_filename_component(perf_counter_here "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(perf_counter_lib "${perf_counter_here}/../.." ABSOLUTE)
  get_filename_component(perf_counter_include
                         "${perf_counter_lib}/@INCLUDEDIR@" ABSOLUTE)

  add_library(perf_counter::perf_counter SHARED IMPORTED)
  set_target_properties(
    perf_counter::perf_counter
    PROPERTIES IMPORTED_LOCATION
               "${perf_counter_lib}/libperf_counter.so.@VERSION@"
               IMPORTED_SONAME libperf_counter.so.@MAJOR@
               INTERFACE_INCLUDE_DIRECTORIES "${perf_counter_include}")

  add_library(perf_counter::static STATIC IMPORTED)
  set_target_properties(
    perf_counter::static
    PROPERTIES IMPORTED_LOCATION "${perf_counter_lib}/libperf_counter.a"
               INTERFACE_INCLUDE_DIRECTORIES "${perf_counter_include}"
               INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS};pthread")
endif()
