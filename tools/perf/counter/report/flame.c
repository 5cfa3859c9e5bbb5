// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/flame.h"
#include "report/show.h"
#include "report/svg.h"
#include "util/quote.h"
#include "util/util.h"

/* In a merged tree the keys below the root are names, and below those whole functions. */
static const char *label_of(const struct node *node)
{
	if (!node->parent)
		return "all";
	return is_thread_node(node) ? node->key : frame_of(node)->label;
}

/* Return: the samples at and below @from. In the merged tree, a node's samples are such sums. */
static uint64_t merge_below(struct tree *tree, struct node *to, const struct node *from)
{
	uint64_t samples = from->samples;

	to->weight += from->weight;
	for (from = from->child; from; from = from->sibling)
		samples += merge_below(tree, tree_child(tree, to, &frame_of(from)->anywhere), from);
	to->samples += samples;
	return samples;
}

static int compare_labels(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return strcmp(label_of(a), label_of(b));
}

static void merge_threads(struct tree *tree, const struct event_profile *event, bool by_thread)
{
	for (const struct node *node = event->stacks.root.child; node; node = node->sibling) {
		const struct thread_name *name = node->key;
		const char *key = by_thread ? name->label : name->comm;

		tree->root.samples += merge_below(tree, tree_child(tree, &tree->root, key), node);
	}
	tree_sum(&tree->root);
	tree_sort(&tree->root, compare_labels);
}

/* The format has no way to quote a semicolon, so that becomes a colon. */
static void print_stack(FILE *out, const struct node *node)
{
	char *label = xstrdup(label_of(node));

	if (!is_thread_node(node)) {
		print_stack(out, node->parent);
		fputc(';', out);
	}
	for (char *at = label; (at = strchr(at, ';'));)
		*at = ':';
	put_text(out, label);
	free(label);
}

void flame_print_folded(FILE *out, const struct event_profile *event, bool by_thread)
{
	uint64_t unit = unit_of(event);
	struct tree tree = {};

	merge_threads(&tree, event, by_thread);
	for (const struct node *node = tree.root.child; node; node = tree_next(node)) {
		if (!node->weight)
			continue;
		print_stack(out, node);
		fprintf(out, " %" PRIu64 "\n", node->weight / unit);
	}
	tree_free(&tree);
}

/* Grey for commands, blue for the kernel, green if inlined, else warm. A name keeps its shade. */
static unsigned int colour_of(const struct node *node)
{
	static const unsigned int of_state[NR_THREAD_STATES] = {
		[STATE_RUNNING]		= 0x32b45a,
		[STATE_RUNNABLE]	= 0xff6e96,
		[STATE_IO_WAIT]		= 0x28c8c8,
		[STATE_ASLEEP]		= 0xaa96eb,
	};
	uint64_t hash = 0;
	unsigned int shade;

	if (!node->parent || is_thread_node(node))
		return 0xd0d0d0;
	if (state_of_frame(frame_of(node)) < NR_THREAD_STATES)
		return of_state[state_of_frame(frame_of(node))];
	for (const char *at = label_of(node); *at; at++)
		hash = hash_mix(hash, *at);
	shade = hash % 90;
	if (frame_of(node)->object->kind == OBJECT_OTHER)
		return 0xb0b0b0;
	if (frame_of(node)->function.inlined)
		return 0x96d278 + (shade / 2 << 16) + shade / 2;
	if (frame_of(node)->object->kind == OBJECT_KERNEL)
		return 0x78b4f0 + (shade / 2 << 16) + (shade / 2 << 8);
	return 0xf58250 + (shade << 8) + shade / 3;
}

static struct amount size_of(const struct event_profile *event, uint64_t weight, uint64_t samples)
{
	struct amount amount;

	if (is_wall_profile(event))
		return amount_of(event, weight);
	snprintf(amount.text, sizeof(amount.text), "%" PRIu64 " samples", samples);
	return amount;
}

static void describe(const void *arg, const struct node *node, struct box *box)
{
	const struct event_profile *event = arg;
	bool inlined = node->parent && !is_thread_node(node) && frame_of(node)->function.inlined;

	box->name = label_of(node);
	box->colour = colour_of(node);
	snprintf(box->figures, sizeof(box->figures), "%s%s, %.2f%%", inlined ? "inlined; " : "",
		 size_of(event, node->total, node->samples).text,
		 percent_of(node->total, event->weight));
}

static char *heading_of(const struct event_profile *event)
{
	char lost[64] = "", incomplete[64] = "";

	if (event->lost)
		snprintf(lost, sizeof(lost), "; %" PRIu64 " lost", event->lost);
	if (event->incomplete)
		snprintf(incomplete, sizeof(incomplete), "; %.2f%% of the stacks are incomplete",
			 percent_of(event->incomplete, event->with_callers));
	return xasprintf("%s of %s%s%s%s", size_of(event, event->weight, event->samples).text,
			 event->name, remark_on_emulation(event->flags), lost, incomplete);
}

void flame_print_svg(FILE *out, const struct event_profile *event, bool by_thread)
{
	char *heading = heading_of(event);
	struct tree tree = {};

	merge_threads(&tree, event, by_thread);
	svg_print(out, &(struct drawing){ &tree, heading, describe, event });
	tree_free(&tree);
	free(heading);
}
