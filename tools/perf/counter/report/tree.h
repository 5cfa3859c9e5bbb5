/* SPDX-License-Identifier: GPL-2.0 */
/* A tree of weighted paths, such as call stacks. Zeroed, it is empty. */
#ifndef REPORT_TREE_H
#define REPORT_TREE_H

#include "util/containers.h"

struct node {
	const void *key;	/* tells it from its siblings */
	struct node *parent;
	struct node *child;
	struct node *sibling;
	uint64_t weight;	/* of the paths that end here */
	uint64_t samples;	/* likewise */
	uint64_t total;		/* the weight of those that also pass through; see tree_sum() */
};

struct tree {
	struct node root;
	struct htab *nodes;		/* those that have siblings */
	struct objalloc *memory;	/* of them all */
};

struct node *tree_child(struct tree *tree, struct node *parent, const void *key);
struct node *tree_next(const struct node *node);
void tree_sum(struct node *node);
void tree_sort(struct node *node, int (*compare)(const void *a, const void *b));
void tree_free(struct tree *tree);

#endif /* REPORT_TREE_H */
