// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include <libiberty/hashtab.h>

#include "report/tree.h"
#include "util/util.h"

static hashval_t hash_node(const void *item)
{
	const struct node *node = item;

	return hash_mix((uintptr_t)node->parent, (uintptr_t)node->key);
}

static int same_node(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return a->parent == b->parent && a->key == b->key;
}

/* Return: the child of @parent with @key, made if need be. */
struct node *tree_child(struct tree *tree, struct node *parent, const void *key)
{
	struct node wanted, **slot;

	/* Most functions of a stack call only one other. */
	if (parent->child && parent->child->key == key)
		return parent->child;
	if (!tree->nodes)
		tree->nodes = htab_create_alloc(0, hash_node, same_node, free, xcalloc, free);
	wanted = (struct node){ .key = key, .parent = parent, .sibling = parent->child };
	slot = (struct node **)htab_find_slot_with_hash(tree->nodes, &wanted, hash_node(&wanted),
							INSERT);
	if (!*slot) {
		*slot = memcpy(xcalloc(1, sizeof(wanted)), &wanted, sizeof(wanted));
		parent->child = *slot;
	}
	return *slot;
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
	if (tree->nodes)
		htab_delete(tree->nodes);
	*tree = (struct tree){};
}
