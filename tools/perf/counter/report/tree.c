// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/tree.h"
#include "util/util.h"

/* Return: the child of @parent with @key, made if need be. */
struct node *tree_child(struct tree *tree, struct node *parent, const void *key)
{
	struct node *node = hash_find(&tree->nodes, (uintptr_t)parent, (uintptr_t)key);

	if (!node) {
		node = xcalloc(1, sizeof(*node));
		*node = (struct node){ .key = key, .parent = parent, .sibling = parent->child };
		parent->child = node;
		hash_insert(&tree->nodes, (uintptr_t)parent, (uintptr_t)key, node);
	}
	return node;
}

/* Return: the node after @node, with parents before their children, or NULL. */
struct node *tree_next(const struct node *node)
{
	if (node->child)
		return node->child;
	while (node && !node->sibling)
		node = node->parent;
	return node ? node->sibling : NULL;
}

/* Sets the totals of @node and of all below it. */
void tree_sum(struct node *node)
{
	node->total = node->weight;
	for (struct node *child = node->child; child; child = child->sibling) {
		tree_sum(child);
		node->total += child->total;
	}
}

/* Sorts all siblings below @node. As from qsort(), @compare gets pointers to pointers. */
void tree_sort(struct node *node, int (*compare)(const void *a, const void *b))
{
	struct buffer buffer = {};
	struct node **children;
	size_t nr;

	if (!node->child)
		return;
	for (struct node *child = node->child; child; child = child->sibling) {
		tree_sort(child, compare);
		buffer_add(&buffer, &child, sizeof(child));
	}
	children = (void *)buffer.data;
	nr = buffer_count(&buffer, struct node *);
	qsort(children, nr, sizeof(*children), compare);

	node->child = NULL;
	while (nr--) {
		children[nr]->sibling = node->child;
		node->child = children[nr];
	}
	buffer_free(&buffer);
}

void tree_free(struct tree *tree)
{
	hash_free(&tree->nodes, free);
	tree->root = (struct node){};
}
