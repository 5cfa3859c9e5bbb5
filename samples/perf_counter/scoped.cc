// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Count a scope, with the thread that it starts. */
#include <iostream>
#include <thread>
#include <perf_counter/perf_counter.hpp>

static void work()
{
#pragma GCC unroll 1
	for (int i = 0; i < 1000000; i++)
		asm volatile("");
}

int main()
try {
	perf_counter::group group("instructions:u, branches:u", PERF_COUNTER_THREADS);
	perf_counter::counts counts;

	{
		perf_counter::region region(group, counts);
		std::thread(work).join();
	}
	for (unsigned int i = 0; i < group.size(); i++)
		std::cout << counts[i] << ' ' << group.name(i) << '\n';
} catch (const perf_counter::error &error) {
	std::cerr << error.what() << '\n';
	return 1;
}
