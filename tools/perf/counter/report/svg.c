// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "report/show.h"
#include "report/svg.h"
#include "symbols/demangle.h"
#include "util/quote.h"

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
	"  title: element.querySelector('title').textContent }));\n"
	"for (const box of boxes)\n"
	"  box.name = box.title.slice(0, box.title.lastIndexOf(' ('));\n"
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
	"document.documentElement.setAttribute('width', '100%');\n"
	"scrollTo(0, document.documentElement.height.baseVal.value);\n";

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
static void print_box(FILE *out, const struct drawing *drawing, const struct node *node,
		      uint64_t start, unsigned int y)
{
	uint64_t all = drawing->tree->root.total;
	double share = percent_of(node->total, all);
	struct box box;
	char *label;

	drawing->describe(drawing->arg, node, &box);
	label = shorten_templates(box.name, NAME_WIDTH);
	fprintf(out, "<svg x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%u\"%s",
		percent_of(start, all), y, share, ROW_HEIGHT,
		share < MIN_LABEL_SHARE ? " class=\"narrow\"" : "");
	fprintf(out, " data-start=\"%" PRIu64 "\" data-size=\"%" PRIu64 "\">", start, node->total);
	fprintf(out, "<rect width=\"100%%\" height=\"100%%\" fill=\"#%06x\"><title>", box.colour);
	put_xml(out, box.name);
	fprintf(out, " (%s)</title></rect><text x=\"3\" y=\"13\">", box.figures);
	put_xml(out, label);
	fputs("</text></svg>\n", out);
	free(label);
}

static void print_boxes(FILE *out, const struct drawing *drawing, const struct node *node,
			uint64_t start, unsigned int y)
{
	if (!is_drawn(node, drawing->tree->root.total))
		return;
	print_box(out, drawing, node, start, y);
	for (node = node->child; node; node = node->sibling) {
		print_boxes(out, drawing, node, start, y - ROW_HEIGHT);
		start += node->total;
	}
}

void svg_print(FILE *out, const struct drawing *drawing)
{
	const struct node *root = &drawing->tree->root;
	unsigned int base = TOP_MARGIN + ROW_HEIGHT * count_rows(root, root->total);

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\">\n",
		WIDTH, base + BOTTOM_MARGIN);
	fprintf(out, "<style>\n%s</style>\n", style);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	fputs("<text id=\"heading\" x=\"6\" y=\"22\">", out);
	put_xml(out, drawing->heading);
	fputs("</text>\n<text id=\"find\" x=\"99%\" y=\"22\" text-anchor=\"end\"/>\n", out);
	fprintf(out, "<text id=\"status\" x=\"6\" y=\"%u\"/>\n<g id=\"boxes\">\n", base + 18);
	print_boxes(out, drawing, root, 0, base - ROW_HEIGHT);
	fprintf(out, "</g>\n<script><![CDATA[\nconst minLabelShare = %u;\n%s]]></script>\n</svg>\n",
		MIN_LABEL_SHARE, script);
}
