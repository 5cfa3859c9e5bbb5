// SPDX-License-Identifier: GPL-2.0
#include <benchmark/benchmark.h>
#include <fstream>
#include <string>

static int laps;

/* Each lap is two instructions, and takes one cycle. */
__attribute__((__noipa__)) static void spin(long left)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(left));
}

static void changing(benchmark::State &state)
{
	spin(2000000);
	while (state.KeepRunning())
		spin(laps);
}
BENCHMARK(changing);

static void steady(benchmark::State &state)
{
	while (state.KeepRunning()) {
		std::string text(200, 'x');

		benchmark::DoNotOptimize(text.data());
	}
}
BENCHMARK(steady);

int main(int argc, char **argv)
{
	std::ifstream("laps") >> laps;
	benchmark::Initialize(&argc, argv);
	benchmark::RunSpecifiedBenchmarks();
}
