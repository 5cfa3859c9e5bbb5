// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "report/flame.h"
#include "util/quote.h"
#include "util/util.h"

#define WIDTH		1200
#define ROW_HEIGHT	17
#define TOP_MARGIN	36
#define BOTTOM_MARGIN	26
#define MIN_BOX_SHARE	0.01	/* percent: an eighth of a pixel, before zooming */
#define MIN_LABEL_SHARE	2	/* percent: three letters */

static const char style[] =
	"text { font: 12px sans-serif; fill: #111; }\n"
	"#heading { font-size: 15px; font-weight: bold; }\n"
	"#find, #boxes { cursor: pointer; }\n"
	"#find { fill: #15c; }\n"
	"#boxes rect { stroke: #fff; stroke-width: .5; }\n"
	"#boxes text { pointer-events: none; }\n"
	"#boxes .narrow rect { stroke: none; }\n"
	"#boxes .narrow text { display: none; }\n"
	"#boxes .found rect { fill: #d6f; }\n";

/* It gets names only from the document, as text, and none is ever written into it. */
static const char script[] =
	"const $ = id => document.getElementById(id);\n"
	"const boxes = [...$('boxes').children].map(element => ({\n"
	"  element, start: +element.dataset.start, size: +element.dataset.size,\n"
	"  name: element.querySelector('text').textContent,\n"
	"  title: element.querySelector('title').textContent }));\n"
	"function zoom(to) {\n"
	"  for (const box of boxes) {\n"
	"    const start = Math.max(box.start, to.start);\n"
	"    const end = Math.min(box.start + box.size, to.start + to.size);\n"
	"    const width = 100 * Math.max(end - start, 0) / to.size;\n"
	"    box.element.setAttribute('x', 100 * (start - to.start) / to.size + '%');\n"
	"    box.element.setAttribute('width', width + '%');\n"
	"    box.element.classList.toggle('narrow', width < minLabelShare);\n"
	"  }\n"
	"}\n"
	"function find(text) {\n"
	"  let samples = 0, end = 0;\n"
	"  for (const box of boxes) {\n"
	"    const found = Boolean(text) && box.name.includes(text);\n"
	"    box.element.classList.toggle('found', found);\n"
	"    if (found && box.start >= end) {\n"
	"      samples += box.size;\n"
	"      end = box.start + box.size;\n"
	"    }\n"
	"  }\n"
	"  const share = (100 * samples / boxes[0].size).toFixed(2);\n"
	"  $('find').textContent = text ? `${text}: ${share}%` : 'Search';\n"
	"}\n"
	"for (const box of boxes) {\n"
	"  box.element.onclick = () => zoom(box);\n"
	"  box.element.onmouseover = () => $('status').textContent = box.title;\n"
	"}\n"
	"$('status').textContent = 'Click a box to zoom in, and the lowest to zoom out.';\n"
	"$('find').textContent = 'Search';\n"
	"$('find').onclick = () => find(prompt('Find functions whose name has:'));\n"
	"document.documentElement.setAttribute('width', '100%');\n";

/* In a merged tree the keys below the root are names, and below those frames. */
static const char *label_of(const struct node *node)
{
	if (!node->parent)
		return "all";
	return is_thread_node(node) ? node->key : frame_of(node)->label;
}

static void merge_below(struct tree *tree, struct node *to, const struct node *from)
{
	to->weight += from->samples;
	for (from = from->child; from; from = from->sibling)
		merge_below(tree, tree_child(tree, to, from->key), from);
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

		merge_below(tree, tree_child(tree, &tree->root, key), node);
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
	struct tree tree = {};

	merge_threads(&tree, event, by_thread);
	for (const struct node *node = tree.root.child; node; node = tree_next(node)) {
		if (!node->weight)
			continue;
		print_stack(out, node);
		fprintf(out, " %" PRIu64 "\n", node->weight);
	}
	tree_free(&tree);
}

/* Grey for commands, blue for the kernel and warm for the rest; a name keeps its shade. */
static unsigned int colour_of(const struct node *node)
{
	uint64_t hash = 0;
	unsigned int shade;

	if (!node->parent || is_thread_node(node))
		return 0xd0d0d0;
	for (const char *at = label_of(node); *at; at++)
		hash = hash_mix(hash, *at);
	shade = hash % 90;
	if (frame_of(node)->object->is_kernel)
		return 0x78b4f0 + (shade / 2 << 16) + (shade / 2 << 8);
	return 0xf58250 + (shade << 8) + shade / 3;
}

static bool is_drawn(const struct node *node, uint64_t all)
{
	return percent_of(node->total, all) >= MIN_BOX_SHARE;
}

static unsigned int count_rows(const struct node *node, uint64_t all)
{
	unsigned int rows = 0;

	if (!is_drawn(node, all))
		return 0;
	for (node = node->child; node; node = node->sibling) {
		unsigned int above = count_rows(node, all);

		rows = MAX(rows, above);
	}
	return 1 + rows;
}

/* Each box is a viewport of its own, which cuts its label off at any zoom. */
static void print_boxes(FILE *out, const struct node *node, uint64_t all, uint64_t start,
			unsigned int y)
{
	double share = percent_of(node->total, all);

	if (!is_drawn(node, all))
		return;
	fprintf(out, "<svg x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%u\"%s",
		percent_of(start, all), y, share, ROW_HEIGHT,
		share < MIN_LABEL_SHARE ? " class=\"narrow\"" : "");
	fprintf(out, " data-start=\"%" PRIu64 "\" data-size=\"%" PRIu64 "\">", start, node->total);
	fprintf(out, "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"><title>",
		colour_of(node));
	put_xml(out, label_of(node));
	fprintf(out, " (%" PRIu64 " samples, %.2f%%)</title></rect><text x=\"3\" y=\"13\">",
		node->total, share);
	put_xml(out, label_of(node));
	fputs("</text></svg>\n", out);

	for (node = node->child; node; node = node->sibling) {
		print_boxes(out, node, all, start, y - ROW_HEIGHT);
		start += node->total;
	}
}

void flame_print_svg(FILE *out, const struct event_profile *event, bool by_thread)
{
	struct tree tree = {};
	unsigned int base;

	merge_threads(&tree, event, by_thread);
	base = TOP_MARGIN + ROW_HEIGHT * count_rows(&tree.root, event->samples);

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\">\n",
		WIDTH, base + BOTTOM_MARGIN);
	fprintf(out, "<style>\n%s</style>\n", style);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	fprintf(out, "<text id=\"heading\" x=\"6\" y=\"22\">%" PRIu64 " samples of ",
		event->samples);
	put_xml(out, event->name);
	if (event->lost)
		fprintf(out, "; %" PRIu64 " lost", event->lost);
	fputs("</text>\n<text id=\"find\" x=\"99%\" y=\"22\" text-anchor=\"end\"/>\n", out);
	fprintf(out, "<text id=\"status\" x=\"6\" y=\"%u\"/>\n<g id=\"boxes\">\n", base + 18);
	print_boxes(out, &tree.root, event->samples, 0, base - ROW_HEIGHT);
	fprintf(out, "</g>\n<script><![CDATA[\nconst minLabelShare = %u;\n%s]]></script>\n</svg>\n",
		MIN_LABEL_SHARE, script);
	tree_free(&tree);
}
