// SPDX-License-Identifier: GPL-2.0
/* A program with many misses in each cache, for cachegrind to referee. */
#include <stdlib.h>
#include <string.h>

#define CELLS	(12 << 20)

static unsigned int cells[CELLS];

static int compare(const void *a, const void *b)
{
	return cells[*(const unsigned int *)a] - cells[*(const unsigned int *)b];
}

int main(void)
{
	static unsigned int order[20000];

	for (int i = 0; i < CELLS; i += 16)
		cells[i] = random();
	for (size_t i = 0; i < sizeof(order) / sizeof(*order); i++)
		order[i] = random() % CELLS / 16 * 16;
	qsort(order, sizeof(order) / sizeof(*order), sizeof(*order), compare);
	memmove(cells, cells + 1000, sizeof(cells) / 2);

	/* More code than the first level holds */
	for (int i = 0; i < 100; i++)
		asm volatile(".rept 8000; nopl 0x11223344(%rax); .endr");
	return 0;
}
