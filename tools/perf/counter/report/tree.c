// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include <libiberty/hashtab.h>
#include <libiberty/objalloc.h>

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

static struct node *add_child(struct tree *tree, struct node *parent, const void *key)
{
	struct node *node;

	if (!tree->memory)
		tree->memory = allocated(objalloc_create());
	node = allocated(objalloc_alloc(tree->memory, sizeof(*node)));
	*node = (struct node){ .key = key, .parent = parent, .sibling = parent->child };
	parent->child = node;
	return node;
}

static struct node **slot_of(struct tree *tree, struct node *parent, const void *key)
{
	const struct node wanted = { .key = key, .parent = parent };

	if (!tree->nodes)
		tree->nodes = htab_create_alloc(0, hash_node, same_node, NULL, xcalloc, free);
	return (struct node **)htab_find_slot_with_hash(tree->nodes, &wanted, hash_node(&wanted),
							INSERT);
}

/* Return: the child of @parent with @key, made if need be. */
struct node *tree_child(struct tree *tree, struct node *parent, const void *key)
{
	struct node *first = parent->child, **slot;

	/* Most functions of a stack call only one other, so an only child is not in the table. */
	if (!first)
		return add_child(tree, parent, key);
	if (first->key == key)
		return first;
	if (!first->sibling)
		*slot_of(tree, parent, first->key) = first;
	slot = slot_of(tree, parent, key);
	if (!*slot)
		*slot = add_child(tree, parent, key);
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
	if (tree->memory)
		objalloc_free(tree->memory);
	*tree = (struct tree){};
}
