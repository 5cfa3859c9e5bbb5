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

#endif /* REPORT_SVG_H */
