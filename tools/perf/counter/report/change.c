// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "report/change.h"
#include "symbols/demangle.h"
#include "util/util.h"

/* The facts that changes->seen knows of an interned name. */
enum fact {
	HAS_OBJECT,				/* one for each side */
	HAS_BUILD = HAS_OBJECT + NR_SIDES,	/* likewise */
	FIRST_FILE = HAS_BUILD + NR_SIDES,	/* likewise: of a function of this name */
	FIRST_INLINED = FIRST_FILE + NR_SIDES,	/* the same, where its file is its header */
	HAS_NAMESAKES = FIRST_INLINED + NR_SIDES,
	FIRST_SHOWN,				/* the change that is shown with this name */
};

typedef void (*frame_fn)(struct changes *changes, enum side side, const struct frame *frame);

struct totals {
	uint64_t own[NR_SIDES];
	uint64_t below[NR_SIDES];
};

static const void *recall(const struct changes *changes, const char *name, enum fact fact)
{
	return hash_find(&changes->seen, (uintptr_t)name, fact);
}

static void remember(struct changes *changes, const char *name, enum fact fact, const void *value)
{
	hash_insert(&changes->seen, (uintptr_t)name, fact, (void *)value);
}

static void visit_frames(struct changes *changes, frame_fn fn)
{
	for (enum side side = OLD; side < NR_SIDES; side++) {
		struct hash done = {};

		for (const struct node *node = changes->events[side]->stacks.root.child; node;
		     node = tree_next(node)) {
			if (is_thread_node(node) || hash_find(&done, (uintptr_t)node->key, 0))
				continue;
			hash_insert(&done, (uintptr_t)node->key, 0, changes);
			fn(changes, side, frame_of(node));
		}
		hash_free(&done, NULL);
	}
}

static const char *build_of(struct changes *changes, const struct object *object)
{
	const struct build_id *id = &object->file.build_id;

	return strings_take(&changes->strings, build_id_path(id->bytes, id->size));
}

static void note_object(struct changes *changes, enum side side, const struct frame *frame)
{
	const struct object *object = frame->object;

	remember(changes, strings_intern(&changes->strings, object->name), HAS_OBJECT + side,
		 object);
	if (object->file.build_id.size)
		remember(changes, build_of(changes, object), HAS_BUILD + side, object);
}

/* Files that only one side has are taken for each other: prog-1.0 and prog-1.1. */
static const char *group_of(struct changes *changes, enum side side, const struct object *object)
{
	const char *name = strings_intern(&changes->strings, object->name);

	return object->kind != OBJECT_FILE || recall(changes, name, HAS_OBJECT + !side) ? name : "";
}

/* An address means something only in the same build. */
static bool is_nameless(struct changes *changes, enum side side, const struct frame *frame)
{
	return !frame->function.name &&
	       (!frame->function.start ||
		!recall(changes, build_of(changes, frame->object), HAS_BUILD + !side));
}

/* Return: "GROUP/NAME". */
static const char *name_in_group(struct changes *changes, enum side side, const struct frame *frame)
{
	const char *group = group_of(changes, side, frame->object), *result;
	const struct function *function = &frame->function;
	char *name;

	if (function->name)
		name = demangle_source_function(function->name);
	else if (is_nameless(changes, side, frame))
		name = xstrdup("");
	else
		name = xasprintf("%s+%jx", build_of(changes, frame->object),
				 (uintmax_t)function->start);
	result = strings_take(&changes->strings, xasprintf("%s/%s", group, name));
	free(name);
	return result;
}

/* A function may move to another file, so its file counts only if it has to. */
static void note_namesakes(struct changes *changes, enum side side, const struct frame *frame)
{
	const char *name = name_in_group(changes, side, frame);
	const char *file = strings_intern(&changes->strings, frame->function.file ?: "");
	enum fact fact = (frame->function.start ? FIRST_FILE : FIRST_INLINED) + side;
	const char *first = recall(changes, name, fact);

	if (!first)
		remember(changes, name, fact, file);
	else if (first != file)
		remember(changes, name, HAS_NAMESAKES, file);
}

static struct change *get_change(struct changes *changes, const char *key, enum thread_state state)
{
	struct change *change = hash_find(&changes->by_key, (uintptr_t)key, state);

	if (!change) {
		change = xcalloc(1, sizeof(*change));
		*change = (struct change){ .key = key, .state = state, .inlined = true };
		hash_insert(&changes->by_key, (uintptr_t)key, state, change);
		changes->list = grow_array(changes->list, changes->nr, sizeof(change));
		changes->list[changes->nr++] = change;
	}
	return change;
}

static void match(struct changes *changes, enum side side, const struct frame *frame)
{
	const char *key = name_in_group(changes, side, frame), *name;
	struct change *change;

	if (recall(changes, key, HAS_NAMESAKES) && frame->function.file)
		key = strings_take(&changes->strings,
				   xasprintf("%s (%s)", key, frame->function.file));
	change = get_change(changes, key, STATE_RUNNING);
	hash_insert(&changes->by_frame, (uintptr_t)frame, 0, change);

	/* Of "f" and "f.cold", it is "f". */
	name = is_nameless(changes, side, frame) ? frame->object->rest.label : frame->plain;
	if (!change->name || strlen(name) <= strlen(change->name))
		change->name = name;
	change->object = frame->object->name;
	change->inlined &= frame->function.inlined;
}

static void tell_namesakes_apart(struct changes *changes)
{
	for (size_t i = 0; i < changes->nr; i++) {
		struct change *change = changes->list[i], *first;
		const char *shown = strings_take(&changes->strings,
						 xasprintf("%s/%s", change->object, change->name));

		first = (void *)recall(changes, shown, FIRST_SHOWN);
		if (!first) {
			remember(changes, shown, FIRST_SHOWN, change);
			continue;
		}
		first->name = strchr(first->key, '/') + 1;
		change->name = strchr(change->key, '/') + 1;
	}
}

/* Each state in which a function waits has a change of its own, under the same name. */
static struct change *change_of(struct changes *changes, const struct frame *frame,
				enum thread_state state)
{
	struct change *running = hash_find(&changes->by_frame, (uintptr_t)frame, 0), *change;

	if (state == STATE_RUNNING)
		return running;
	change = get_change(changes, running->key, state);
	change->name = running->name;
	change->object = running->object;
	change->inlined = running->inlined;
	return change;
}

static struct totals *totals_of(struct changes *changes, const struct node *node)
{
	struct totals *totals = hash_find(&changes->totals, (uintptr_t)node, 0);

	if (!totals) {
		totals = xcalloc(1, sizeof(*totals));
		hash_insert(&changes->totals, (uintptr_t)node, 0, totals);
	}
	return totals;
}

/* Return: the weight on each side of a @node of changes->stacks, and of all below it. */
const uint64_t *changes_below(const struct changes *changes, const struct node *node)
{
	const struct totals *totals = hash_find(&changes->totals, (uintptr_t)node, 0);

	return totals->below;
}

/* Adds @from and all below it under @parent. Return: their weight. */
static uint64_t add_stacks(struct changes *changes, enum side side, enum thread_state state,
			   struct node *parent, const struct node *from)
{
	struct change *change = change_of(changes, frame_of(from), state);
	struct node *node = tree_child(&changes->stacks, parent, change);
	struct totals *totals = totals_of(changes, node);
	uint64_t weight = from->weight;

	change->samples[side] += from->samples;
	change->weight[side] += from->weight;
	totals->own[side] += from->weight;
	node->weight = MAX(totals->own[OLD], totals->own[NEW]);

	change->on_stack++;
	for (from = from->child; from; from = from->sibling)
		weight += add_stacks(changes, side, state, node, from);
	/* In a recursion, the outermost call has it all. */
	if (!--change->on_stack)
		change->total[side] += weight;
	totals->below[side] += weight;
	return weight;
}

static void add_side(struct changes *changes, enum side side)
{
	struct node *root = &changes->stacks.root;

	totals_of(changes, root)->below[side] = changes->events[side]->weight;
	for (const struct node *thread = changes->events[side]->stacks.root.child; thread;
	     thread = thread->sibling) {
		enum thread_state state = activity_of(changes->events[side], thread).state;

		for (const struct node *node = thread->child; node; node = node->sibling)
			add_stacks(changes, side, state, root, node);
	}
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = *(struct change *const *)left, *b = *(struct change *const *)right;

	return compare_u64(distance(b->total), distance(a->total)) ?:
	       compare_u64(b->total[NEW], a->total[NEW]) ?: strcmp(a->key, b->key) ?:
	       compare_u64(a->state, b->state);
}

static int compare_names(const void *left, const void *right)
{
	const struct change *a = (*(struct node *const *)left)->key;
	const struct change *b = (*(struct node *const *)right)->key;

	return strcmp(a->name, b->name) ?: strcmp(a->key, b->key);
}

void changes_build(struct changes *changes, const struct event_profile *old,
		   const struct event_profile *new, bool with_children)
{
	*changes = (struct changes){ .events = { old, new } };
	visit_frames(changes, note_object);
	visit_frames(changes, note_namesakes);
	visit_frames(changes, match);
	tell_namesakes_apart(changes);

	add_side(changes, OLD);
	add_side(changes, NEW);
	tree_sum(&changes->stacks.root);
	tree_sort(&changes->stacks.root, compare_names);

	for (size_t i = 0; !with_children && i < changes->nr; i++)
		memcpy(changes->list[i]->total, changes->list[i]->weight,
		       sizeof(uint64_t[NR_SIDES]));
	if (changes->nr)
		qsort(changes->list, changes->nr, sizeof(*changes->list), compare_changes);
}

void changes_free(struct changes *changes)
{
	tree_free(&changes->stacks);
	hash_free(&changes->totals, free);
	free(changes->list);
	hash_free(&changes->by_frame, NULL);
	hash_free(&changes->by_key, free);
	hash_free(&changes->seen, NULL);
	strings_free(&changes->strings);
}
