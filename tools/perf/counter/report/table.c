// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "report/table.h"
#include "util/util.h"

const char *const column_names[NR_COLUMNS] = {
	"command", "thread", "object", "symbol", "srcline", "cgroup", "state", "waker", "call",
};

static enum column parse_column(const char *name)
{
	static const char *const perf_names[NR_COLUMNS][2] = {
		[COLUMN_COMMAND]	= { "comm", "comm" },
		[COLUMN_THREAD]		= { "pid", "tid" },
		[COLUMN_OBJECT]		= { "dso", "dso" },
		[COLUMN_SYMBOL]		= { "sym", "sym" },
		[COLUMN_SRCLINE]	= { "line", "line" },
	};

	for (enum column column = 0; column < NR_COLUMNS; column++) {
		const char *const *others = perf_names[column];

		if (!strcasecmp(name, column_names[column]) ||
		    (*others && (!strcasecmp(name, others[0]) || !strcasecmp(name, others[1]))))
			return column;
	}
	die("cannot sort by '%s'; the keys are command, thread, object, symbol, srcline, %s",
	    name, "cgroup, and after record --wall also state, waker and call");
}

bool view_has(const struct view *view, enum column column)
{
	for (size_t i = 0; i < view->nr_columns; i++) {
		if (view->columns[i] == column)
			return true;
	}
	return false;
}

/* @list is the argument of --sort. Dies if it is wrong. */
void view_set_columns(struct view *view, const char *list)
{
	char *copy = xstrdup(list), *rest = copy, *name;

	view->nr_columns = 0;
	while ((name = strtok_r(rest, ", ", &rest))) {
		enum column column = parse_column(name);

		if (!view_has(view, column))
			view->columns[view->nr_columns++] = column;
	}
	if (!view->nr_columns)
		parse_column(list);
	free(copy);
}

static void require_cgroups(const struct events *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		if (has_cgroups(&events->list[i]))
			return;
	}
	die("cannot sort by cgroup: the samples have none; record with --all-cgroups, %s",
	    "which perf-counter's -a implies");
}

/*
 * Has @profile gather what @view shows. A view with no columns gets the usual ones,
 * after @first. Dies if the events cannot fill a column.
 */
void view_prepare(struct view *view, struct profile *profile, const char *first)
{
	view->with_time = profile_has_wall(profile);
	if (!view->nr_columns) {
		/* With children, a function would have a row for each call that is below it. */
		char *list = xasprintf("%s,%s,object,symbol,%s", first,
				       view->with_time ? "state" : "",
				       view->with_time && !view->children ? "call" : "");

		view_set_columns(view, list);
		free(list);
	}
	for (enum column column = COLUMN_STATE; column < NR_COLUMNS; column++) {
		if (view_has(view, column) && !view->with_time)
			die("cannot sort by %s: only the samples of --wall have one",
			    column_names[column]);
	}
	profile->with_cgroups = view_has(view, COLUMN_CGROUP);
	if (profile->with_cgroups)
		require_cgroups(profile->events);
	profile->merge_threads = !view_has(view, COLUMN_THREAD);
	profile->with_wakers = view_has(view, COLUMN_WAKER);
	profile->stack.with_lines = view_has(view, COLUMN_SRCLINE);
}

/* With no line, the function has to do, unless it has a column of its own. */
static const char *line_cell(const struct view *view, const struct frame_site *site)
{
	if (site->source)
		return view->full_names ? site->source : basename(site->source);
	return view_has(view, COLUMN_SYMBOL) ? "[unknown]" : site->frame->label;
}

/* Two rows may read the same: what tells them apart is what they are, not their names. */
static uint64_t where_of(const struct view *view, const struct frame_site *site)
{
	const char *source = view_has(view, COLUMN_SRCLINE) ? site->source : NULL;
	const void *whole = view_has(view, COLUMN_OBJECT) ? site->frame->object : NULL;

	if (view_has(view, COLUMN_SYMBOL) || (view_has(view, COLUMN_SRCLINE) && !source))
		whole = site->frame;
	return hash_mix((uintptr_t)whole, (uintptr_t)source);
}

/* Likewise for the columns that are the same all the way down a stack. */
static uint64_t who_of(const struct view *view, const struct activity *activity)
{
	const uintptr_t parts[NR_COLUMNS] = {
		[COLUMN_COMMAND] = (uintptr_t)activity->thread.comm,
		[COLUMN_THREAD] = (uintptr_t)activity->thread.label,
		[COLUMN_CGROUP] = (uintptr_t)activity->cgroup,
		[COLUMN_STATE] = activity->state,
		[COLUMN_WAKER] = (uintptr_t)activity->waker,
		[COLUMN_CALL] = (uintptr_t)activity->call,
	};
	uint64_t who = 0;

	for (size_t i = 0; i < view->nr_columns; i++)
		who = hash_mix(who, parts[view->columns[i]]);
	return who;
}

static struct row *new_row(struct table *table, const struct activity *activity,
			   const struct frame_site *site)
{
	const struct view *view = table->view;
	const struct frame *frame = site->frame;
	const char *cells[NR_COLUMNS] = {
		[COLUMN_COMMAND] = activity->thread.comm,
		[COLUMN_THREAD] = activity->thread.label,
		[COLUMN_OBJECT] = frame->object->name,
		[COLUMN_SYMBOL] = view_has(view, COLUMN_OBJECT) ? frame->symbol : frame->label,
		[COLUMN_SRCLINE] = line_cell(view, site),
		[COLUMN_CGROUP] = activity->cgroup,
		[COLUMN_STATE] = state_name(activity->state),
		[COLUMN_WAKER] = activity->waker ?: "",
		[COLUMN_CALL] = activity->call ? activity->call->label : "",
	};
	struct row *row = xcalloc(1, sizeof(*row));

	row->frame = view_has(view, COLUMN_SYMBOL) ? frame : NULL;
	for (size_t i = 0; i < view->nr_columns; i++)
		row->cells[i] = cells[view->columns[i]];
	buffer_add(&table->all_rows, &row, sizeof(row));
	return row;
}

/* Return: the weight of @node and of all below it. */
static uint64_t add_stacks(struct table *table, const struct activity *activity, uint64_t who,
			   const struct node *node)
{
	uint64_t where = where_of(table->view, node->key), total = node->weight;
	struct row *row = hash_find(&table->by_key, who, where);

	if (!row) {
		row = new_row(table, activity, node->key);
		hash_insert(&table->by_key, who, where, row);
	}
	row->samples += node->samples;
	row->weight += node->weight;
	if (node->samples && table->view->callers)
		buffer_add(&row->stacks, &node, sizeof(node));

	row->on_stack++;
	for (const struct node *child = node->child; child; child = child->sibling)
		total += add_stacks(table, activity, who, child);
	row->on_stack--;

	/* In a recursion, the outermost call has it all. */
	if (!table->view->children)
		row->total = row->weight;
	else if (!row->on_stack)
		row->total += total;
	return total;
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	int order = compare_u64(b->total, a->total) ?: compare_u64(b->weight, a->weight);

	for (size_t i = 0; !order && i < NR_COLUMNS && a->cells[i]; i++)
		order = strcmp(a->cells[i], b->cells[i]);
	return order;
}

void table_build(struct table *table, const struct event_profile *event, const struct view *view)
{
	*table = (struct table){ .view = view, .event = event };
	for (const struct node *thread = event->stacks.root.child; thread;
	     thread = thread->sibling) {
		struct activity activity = activity_of(event, thread);

		for (const struct node *node = thread->child; node; node = node->sibling)
			add_stacks(table, &activity, who_of(view, &activity), node);
	}

	table->rows = (void *)table->all_rows.data;
	for (size_t i = 0; i < buffer_count(&table->all_rows, struct row *); i++) {
		struct row *row = table->rows[i];

		if ((row->samples || row->total) &&
		    percent_of(row->total, whole_of(event)) >= view->min_share)
			table->rows[table->nr_rows++] = row;
	}
	if (table->nr_rows)
		qsort(table->rows, table->nr_rows, sizeof(*table->rows), compare_rows);
	if (view->max_rows && table->nr_rows > view->max_rows)
		table->nr_rows = view->max_rows;
}

static int compare_callers(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return compare_u64(b->total, a->total) ?:
	       strcmp(((const struct frame *)a->key)->label, ((const struct frame *)b->key)->label);
}

static bool is_large(const struct table *table, uint64_t weight)
{
	return percent_of(weight, whole_of(table->event)) >= MIN_CALLER_SHARE;
}

static void drop_small_callers(const struct table *table, struct node *node)
{
	struct node **link = &node->child;

	for (; *link && is_large(table, (*link)->total); link = &(*link)->sibling)
		drop_small_callers(table, *link);
	*link = NULL;
}

/*
 * Fills the empty tree @callers with the ways in which the samples of @row were
 * reached, innermost first and hottest first. The keys are frames.
 */
void table_callers(const struct table *table, const struct row *row, struct tree *callers)
{
	const struct node *const *stacks = (void *)row->stacks.data;
	bool names_function = view_has(table->view, COLUMN_SYMBOL);

	if (!is_large(table, row->weight))
		return;
	for (size_t i = 0; i < buffer_count(&row->stacks, struct node *); i++) {
		const struct node *node = names_function ? stacks[i]->parent : stacks[i];
		struct node *caller = &callers->root;

		for (; !is_thread_node(node); node = node->parent)
			caller = tree_child(callers, caller, frame_of(node));
		caller->weight += stacks[i]->weight;
	}
	tree_sum(&callers->root);
	tree_sort(&callers->root, compare_callers);
	drop_small_callers(table, &callers->root);
}

static void free_row(void *item)
{
	struct row *row = item;

	buffer_free(&row->stacks);
	free(row);
}

void table_free(struct table *table)
{
	hash_free(&table->by_key, free_row);
	buffer_free(&table->all_rows);
}
