// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Feed Google Benchmark's counters, so that each row shows the events of one iteration. */
#include <benchmark/benchmark.h>
#include <perf_counter/perf_counter.hpp>

static void spin(benchmark::State &state)
try {
	perf_counter::group group("instructions:u, branches:u");
	perf_counter::counts counts;
	const long turns = state.range(0);

	{
		perf_counter::region region(group, counts);
		for (auto _ : state)
#pragma GCC unroll 1
			for (long i = 0; i < turns; i++)
				asm volatile("");
	}
	for (unsigned int i = 0; i < group.size(); i++)
		state.counters[group.name(i)] =
			benchmark::Counter(counts[i], benchmark::Counter::kAvgIterations);
} catch (const perf_counter::error &error) {
	state.SkipWithError(error.what());
}

BENCHMARK(spin)->Arg(1000)->Arg(100000);
BENCHMARK_MAIN();
