# SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
# The C++ samples. Give cmake -DCMAKE_PREFIX_PATH= if the library is not found.
cmake_minimum_required(VERSION 3.13)
project(perf_counter_samples CXX)

find_package(perf_counter 1.1 REQUIRED)
find_package(Threads REQUIRED)
add_executable(scoped scoped.cc)
target_link_libraries(scoped perf_counter::perf_counter Threads::Threads)

find_package(benchmark)
if(benchmark_FOUND)
  add_executable(google_benchmark google_benchmark.cc)
  target_link_libraries(google_benchmark perf_counter::perf_counter
                        benchmark::benchmark)
endif()
