// SPDX-License-Identifier: GPL-2.0
/*
 * A process with 20,000 mappings may fork 2,000 children that each change one.
 * No tree of libiberty's or libc's can be shared, so this is a treap whose nodes
 * count their users: a copy costs nothing, and a change copies only the nodes on
 * its way down.
 */
#include <stdlib.h>

#include "symbols/space.h"
#include "util/containers.h"
#include "util/util.h"

struct space_node {
	struct mapping mapping;
	struct space_node *left, *right;
	uint32_t priority;	/* random, and no less than those of its children */
	uint32_t users;
};

static uint64_t next_number(void)
{
	static uint64_t last;

	return ++last;
}

static struct space_node *new_node(const struct mapping *mapping)
{
	struct space_node *node = xcalloc(1, sizeof(*node));

	node->mapping = *mapping;
	node->priority = hash_mix(hash_mix(next_number(), 0), 0);
	node->users = 1;
	return node;
}

static struct space_node *get(struct space_node *node)
{
	if (node)
		node->users++;
	return node;
}

static void put(struct space_node *node)
{
	if (!node || --node->users)
		return;
	put(node->left);
	put(node->right);
	free(node);
}

/* Trades a use of @node for a node that may be changed. */
static struct space_node *unshare(struct space_node *node)
{
	struct space_node *copy;

	if (node->users == 1)
		return node;
	copy = new_node(&node->mapping);
	copy->priority = node->priority;
	copy->left = get(node->left);
	copy->right = get(node->right);
	node->users--;
	return copy;
}

/* Trades @node for the mappings that start below @address, and the others. */
static void split(struct space_node *node, uint64_t address, struct space_node **below,
		  struct space_node **others)
{
	while (node) {
		node = unshare(node);
		if (node->mapping.start < address) {
			*below = node;
			below = &node->right;
			node = node->right;
		} else {
			*others = node;
			others = &node->left;
			node = node->left;
		}
	}
	*below = NULL;
	*others = NULL;
}

/* Trades two trees for one. All of @low lies below all of @high. */
static struct space_node *join(struct space_node *low, struct space_node *high)
{
	if (!low || !high)
		return low ?: high;
	if (low->priority > high->priority) {
		low = unshare(low);
		low->right = join(low->right, high);
		return low;
	}
	high = unshare(high);
	high->left = join(low, high->left);
	return high;
}

/* Return: the first mapping that ends after @address, or NULL. */
const struct mapping *space_next(const struct space *space, uint64_t address)
{
	const struct mapping *found = NULL;

	for (const struct space_node *node = space->root; node;) {
		if (node->mapping.end > address) {
			found = &node->mapping;
			node = node->left;
		} else {
			node = node->right;
		}
	}
	return found;
}

/* As with mmap(), @new replaces what was there, and leaves what sticks out. */
void space_add(struct space *space, const struct mapping *new)
{
	const struct mapping *first = space_find(space, new->start);
	const struct mapping *last = space_find(space, new->end);
	struct space_node *added, *below, *replaced, *above;
	uint64_t from = first ? first->start : new->start;

	if (new->end <= new->start)
		return;
	added = new_node(new);
	if (from < new->start) {
		struct space_node *head = new_node(first);

		head->mapping.end = new->start;
		added = join(head, added);
	}
	if (last && last->start < new->end) {
		struct space_node *tail = new_node(last);

		tail->mapping.offset += new->end - last->start;
		tail->mapping.start = new->end;
		added = join(added, tail);
	}

	split(space->root, from, &below, &above);
	split(above, new->end, &replaced, &above);
	put(replaced);
	space->root = join(join(below, added), above);
	space_renew(space);
}

void space_copy(struct space *to, const struct space *from)
{
	struct space_node *root = get(from->root);

	put(to->root);
	*to = *from;
	to->root = root;
	space_renew(to);
}

/* Gives @space another version, so that nothing that was cached of it is used again. */
void space_renew(struct space *space)
{
	space->version = next_number();
}

void space_clear(struct space *space)
{
	put(space->root);
	*space = (struct space){};
}
