/* SPDX-License-Identifier: GPL-2.0 */
/* Draws a tree as a flame graph that can be zoomed and searched. */
#ifndef REPORT_SVG_H
#define REPORT_SVG_H

#include <stdio.h>

#include "report/tree.h"

struct box {
	const char *name;
	unsigned int colour;	/* 0xRRGGBB */
	char figures[128];	/* shown after the name, under the pointer */
};

struct drawing {
	const struct tree *tree;	/* summed and sorted */
	const char *heading;
	void (*describe)(const void *arg, const struct node *node, struct box *box);
	const void *arg;
};

void svg_print(FILE *out, const struct drawing *drawing);

/* Red if it grew and blue if it shrank: the more of its width, the stronger. */
static inline unsigned int svg_colour_of_change(uint64_t old, uint64_t new)
{
	uint64_t width = new > old ? new : old, change = width - (new > old ? old : new);
	unsigned int pale = 0xe8 - 1.4 * (width ? 100.0 * change / width : 0);
	unsigned int strong = 0xe8 + (0xe8 - pale) / 7;

	return new > old ? strong << 16 | pale << 8 | pale :
			   pale << 16 | (pale + strong) / 2 << 8 | strong;
}

#endif /* REPORT_SVG_H */
