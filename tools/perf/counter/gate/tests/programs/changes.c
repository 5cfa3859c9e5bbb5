// SPDX-License-Identifier: GPL-2.0
/*
 * A program before and after a change. Bit n of SLOWER makes the nth of changes[]
 * slower. Its argument names the one to run; with none, all run.
 */
#include <string.h>

#define TABLE_LINES	(1 << 18)	/* twice the last-level cache */
#define ROUNDS		100000

#define __apart		__attribute__((__noipa__))

/* The code is the same in every build, so that nothing else moves. */
int slower __attribute__((__section__(".data"))) = SLOWER;
static char table[TABLE_LINES][64];

static __apart void spin(long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

/* 2 * ROUNDS more instructions, in spin() */
static __apart void longer(int slow)
{
	spin(ROUNDS + slow * ROUNDS);
}

static __apart void scattered(int slow)
{
	char sum = 0;

	for (long i = 0; i < 2 * TABLE_LINES; i++)
		sum += table[i * slow % TABLE_LINES][0];
	table[0][0] = sum;
}

static __apart void erratic(int slow)
{
	unsigned long bits = 1;

	for (int i = 0; i < ROUNDS; i++) {
		bits = bits * 6364136223846793005 + 1;
		asm volatile("test %0, %0; jz 1f; jmp 2f; 1: jmp 2f; 2:"
			     : : "r"(bits >> 63 & slow));
	}
}

static __apart void cleared(int slow)
{
	for (int i = 0; i < ROUNDS / 10; i++) {
		long size = 64 + slow * 4096;
		void *to = table;

		asm volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
	}
}

static __apart void vectorised(int slow)
{
	long rounds = ROUNDS + slow * ROUNDS;

	if (__builtin_cpu_supports("avx2"))
		asm volatile("1: vpaddd %%ymm0, %%ymm0, %%ymm0; dec %0; jnz 1b; vzeroupper"
			     : "+r"(rounds) : : "xmm0");
}

static const struct {
	const char *name;
	void (*run)(int slow);
} changes[] = {
	{ "longer", longer },
	{ "scattered", scattered },
	{ "erratic", erratic },
	{ "cleared", cleared },
	{ "vectorised", vectorised },
	{}
};

int main(int argc, char **argv)
{
	for (int i = 0; changes[i].name; i++)
		if (argc < 2 || !strcmp(argv[1], changes[i].name))
			changes[i].run(slower >> i & 1);
	return 0;
}
