// SPDX-License-Identifier: GPL-2.0
/*
 * The format is defined in src/types/profile.ts of github.com/firefox-devtools/profiler, and
 * later versions of that program upgrade it. Its tables are objects with an array for each
 * column. Those of stacks and samples can have millions of rows, so they are printed
 * directly, where jansson would take ten times the memory.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "report/firefox.h"
#include "report/show.h"
#include "report/track_rows.h"
#include "util/util.h"

#define PROCESSED_VERSION	70
#define GECKO_VERSION		36
#define RESOURCE_LIBRARY	1

/* The first of the frames and of the stacks is for the time in which a thread has no samples. */
#define GAP_NAME		"[not sampled]"

/* The states come first. The viewer gives a sample the category of its innermost frame. */
enum category {
	CATEGORY_USER = NR_THREAD_STATES,
	CATEGORY_KERNEL,
	CATEGORY_OTHER,
	CATEGORY_GAP,
	NR_CATEGORIES,
};

/* A frame and its function have the same index, which is also that of their name. */
struct firefox {
	FILE *out;
	const struct event *event;
	struct event_profile *profile;
	struct track_scale scale;

	struct hash indexes;	/* of frames and of objects, plus one */
	json_t *names, *categories, *resources;	/* of each frame */
	json_t *objects;			/* their names */
};

static unsigned int category_of(const struct frame *frame)
{
	if (state_of_frame(frame) < NR_THREAD_STATES)
		return state_of_frame(frame);
	if (frame->object->kind == OBJECT_OTHER)
		return CATEGORY_OTHER;
	return frame->object->kind == OBJECT_KERNEL ? CATEGORY_KERNEL : CATEGORY_USER;
}

/* Return: the index of @item in @names, where it is added as @name if it is new. */
static size_t index_in(struct firefox *firefox, json_t *names, const void *item, const char *name)
{
	uintptr_t number = (uintptr_t)hash_find(&firefox->indexes, (uintptr_t)names,
						(uintptr_t)item);

	if (!number) {
		json_array_append_new(names, json_text(name));
		number = json_array_size(names);
		hash_insert(&firefox->indexes, (uintptr_t)names, (uintptr_t)item, (void *)number);
	}
	return number - 1;
}

static void describe_frame(struct firefox *firefox, unsigned int category, json_int_t resource)
{
	json_array_append_new(firefox->categories, json_integer(category));
	json_array_append_new(firefox->resources, json_integer(resource));
}

static size_t frame_index(struct firefox *firefox, const struct frame *frame)
{
	size_t index = index_in(firefox, firefox->names, frame, frame->label);
	const struct object *object = frame->object;
	json_int_t resource = -1;

	if (index < json_array_size(firefox->categories))
		return index;
	if (object->kind != OBJECT_OTHER)
		resource = index_in(firefox, firefox->objects, object, object->name);
	describe_frame(firefox, category_of(frame), resource);
	return index;
}

/* Leaves each node's index in its total. That stays 0 in those that were left out as idle. */
static void print_stacks(struct firefox *firefox)
{
	struct node *root = &firefox->profile->stacks.root;
	FILE *out = firefox->out;
	uint64_t nr = 1;

	fputs("\"stackTable\": {\"frame\": [0", out);
	for (struct node *node = root->child; node; node = tree_next(node)) {
		if (is_thread_node(node))
			continue;
		node->total = nr++;
		fprintf(out, ",%zu", frame_index(firefox, frame_of(node)));
	}
	fputs("], \"prefixOffset\": [0", out);
	for (const struct node *node = root->child; node; node = tree_next(node)) {
		if (!is_thread_node(node))
			fprintf(out, ",%" PRIu64, is_thread_node(node->parent) ? 0 :
				node->total - node->parent->total);
	}
	fprintf(out, "], \"length\": %" PRIu64 "}", nr);
}

/* Prints @object without its braces, so that more members can be printed directly. */
static void print_members(FILE *out, json_t *object)
{
	json_dumpf(allocated(object), out, JSON_EMBED | JSON_COMPACT);
	json_decref(object);
}

static json_t *repeated(json_t *value, size_t nr)
{
	json_t *column = json_array();

	while (nr--)
		json_array_append(column, value);
	json_decref(value);
	return column;
}

static json_t *counted(size_t first, size_t nr)
{
	json_t *column = json_array();

	while (nr--)
		json_array_append_new(column, json_integer(first++));
	return column;
}

/* Gives @table its length, and the @null_columns, whose names are between spaces. Returns it. */
static json_t *table_of(json_t *table, size_t length, const char *null_columns)
{
	char *copy = xstrdup(null_columns), *rest = copy, *name;

	while ((name = strtok_r(rest, " ", &rest)))
		json_object_set_new(table, name, repeated(json_null(), length));
	json_object_set_new(table, "length", json_integer(length));
	free(copy);
	return table;
}

static json_t *json_of_functions(struct firefox *firefox)
{
	size_t nr = json_array_size(firefox->names), nr_objects = json_array_size(firefox->objects);
	json_t *frames, *functions, *resources;

	frames = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "func", counted(0, nr),
			   "category", firefox->categories,
			   "subcategory", repeated(json_integer(0), nr),
			   "address", repeated(json_integer(-1), nr),
			   "lib", repeated(json_integer(-1), nr),
			   "inlineDepth", repeated(json_integer(0), nr));
	functions = json_pack("{s:o, s:o, s:o, s:o}", "name", counted(0, nr),
			      "resource", firefox->resources, "isJS", repeated(json_false(), nr),
			      "relevantForJS", repeated(json_false(), nr));
	resources = json_pack("{s:o, s:o}", "name", counted(nr, nr_objects),
			      "type", repeated(json_integer(RESOURCE_LIBRARY), nr_objects));
	table_of(frames, nr, "nativeSymbol innerWindowID line column originalLocation");
	table_of(functions, nr, "source lineNumber columnNumber originalLocation");
	json_array_extend(firefox->names, firefox->objects);
	json_decref(firefox->objects);

	return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "stringArray", firefox->names,
			 "frameTable", frames, "funcTable", functions,
			 "resourceTable", table_of(resources, nr_objects, "host"),
			 "nativeSymbols",
			 table_of(json_object(), 0, "libIndex address name functionSize"),
			 "sources",
			 table_of(json_object(), 0,
				  "id filename startLine startColumn sourceMapURL content"),
			 "sourceLocationTable", table_of(json_object(), 0, "source line column"));
}

static json_t *json_of_categories(void)
{
	static const char *const looks[NR_CATEGORIES][2] = {
		[STATE_RUNNING]		= { "green" },
		[STATE_RUNNABLE]	= { "red" },
		[STATE_IO_WAIT]		= { "lightblue" },
		[STATE_ASLEEP]		= { "purple" },
		[CATEGORY_USER]		= { "yellow", "User" },
		[CATEGORY_KERNEL]	= { "blue", "Kernel" },
		[CATEGORY_OTHER]	= { "grey", "Other" },
		[CATEGORY_GAP]		= { "transparent", "Idle" },
	};
	json_t *list = json_array();

	for (size_t i = 0; i < NR_CATEGORIES; i++)
		json_array_append_new(list, json_pack("{s:s, s:s, s:[s]}", "color", looks[i][0],
						      "name", looks[i][1] ?: state_name(i),
						      "subcategories", "Other"));
	return list;
}

static double milliseconds(uint64_t ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

/* @began is the time of day. The viewer counts from 0, so it is told what that is for --time. */
static json_t *json_of_meta(const struct firefox *firefox, uint64_t began)
{
	const struct time_range *whole = &firefox->scale.whole;
	char *product = xasprintf("%s%s", firefox->event->name,
				  remark_on_emulation(firefox->event->flags));
	json_t *meta;

	meta = json_pack("{s:i,s:i, s:o,s:s, s:f, s:f,s:f, s:f, s:o,s:[],s:i, s:b,s:b, s:b,s:b}",
			 "preprocessedProfileVersion", PROCESSED_VERSION, "version", GECKO_VERSION,
			 "product", json_text(product), "importedFrom", "perf-counter",
			 "interval", milliseconds(firefox->scale.interval),
			 "startTime", milliseconds(began), "profilingStartTime", 0.0,
			 "profilingEndTime",
			 milliseconds(whole->end - whole->start + firefox->scale.interval),
			 "categories", json_of_categories(), "markerSchema", "processType", 0,
			 "symbolicated", true, "symbolicationNotSupported", true,
			 "usesOnlyOneStackType", true, "sourceCodeIsNotOnSearchfox", true);
	json_object_set_new(meta, "stackwalk", json_integer(has_chains(firefox->event)));
	json_object_set_new(meta, "extra",
			    json_pack("[{s:s, s:[{s:s, s:s, s:s}]}]", "label", "Recording",
				      "entries", "label", "Start, for --time", "format", "string",
				      "value", seconds_of(whole->start).text));
	free(product);
	return meta;
}

static json_t *json_of_thread(const struct firefox *firefox, const struct track *track,
			      uint64_t start)
{
	const struct track *leader = hash_find(&firefox->profile->timeline.by_tid, track->pid,
					       track->pid);
	char pid[16];

	snprintf(pid, sizeof(pid), "%d", (int)track->pid);
	return json_pack("{s:o, s:o, s:s, s:i, s:b, s:s, s:i, s:n, s:f, s:n, s:[], s:o}",
			 "name", json_text(track->command),
			 "processName", json_text((leader ?: track)->command), "pid", pid,
			 "tid", (int)track->tid, "isMainThread", track == leader,
			 "processType", "default", "processStartupTime", 0, "processShutdownTime",
			 "registerTime", milliseconds(start - firefox->scale.whole.start),
			 "unregisterTime", "pausedRanges", "markers",
			 table_of(json_object(), 0, "data name startTime endTime phase category"));
}

static void print_milliseconds(FILE *out, const char *before, uint64_t ns)
{
	fprintf(out, "%s%.15g", before, milliseconds(ns));
}

static void print_samples(const struct firefox *firefox, const struct track_row *rows, size_t nr)
{
	bool is_time = counts_time(firefox->event);
	uint64_t unit = unit_of(firefox->profile);
	FILE *out = firefox->out;

	fputs(",\n\"samples\": {\"stack\": [", out);
	for (size_t i = 0; i < nr; i++)
		fprintf(out, "%s%" PRIu64, i ? "," : "", rows[i].stack ? rows[i].stack->total : 0);
	fputs("], \"time\": [", out);
	for (size_t i = 0; i < nr; i++)
		print_milliseconds(out, i ? "," : "", rows[i].time - firefox->scale.whole.start);
	fputs("], \"weight\": [", out);
	for (size_t i = 0; i < nr; i++) {
		if (is_time)
			print_milliseconds(out, i ? "," : "", rows[i].weight);
		else
			fprintf(out, "%s%" PRIu64, i ? "," : "", rows[i].weight / unit);
	}
	fprintf(out, "], \"weightType\": \"%s\", \"length\": %zu}",
		is_time ? "tracing-ms" : "samples", nr);
}

static void drop_idle_spans(struct track *track)
{
	struct span *spans = (void *)track->spans.data;
	size_t kept = 0;

	for (size_t i = 0; i < buffer_count(&track->spans, struct span); i++) {
		if (spans[i].stack->total)
			spans[kept++] = spans[i];
	}
	track->spans.size = kept * sizeof(*spans);
}

static void print_threads(const struct firefox *firefox)
{
	const struct timeline *timeline = &firefox->profile->timeline;
	struct buffer buffer = {};
	const char *gap = "";

	for (size_t i = 0; i < timeline->nr_tracks; i++) {
		struct track *track = timeline->tracks[i];
		const struct track_row *rows;

		drop_idle_spans(track);
		track_rows(track, &firefox->scale, &buffer);
		if (!buffer.size)
			continue;
		rows = (void *)buffer.data;
		fprintf(firefox->out, "%s{", gap);
		print_members(firefox->out, json_of_thread(firefox, track, rows->time));
		print_samples(firefox, rows, buffer_count(&buffer, struct track_row));
		fputc('}', firefox->out);
		gap = ",\n";
	}
	buffer_free(&buffer);
}

void firefox_print(FILE *out, struct profile *profile, size_t index)
{
	struct firefox firefox = {
		.out = out, .event = &profile->events->list[index],
		.profile = &profile->of_event[index], .names = json_pack("[s]", GAP_NAME),
		.categories = json_array(), .resources = json_array(), .objects = json_array(),
	};

	describe_frame(&firefox, CATEGORY_GAP, -1);
	firefox.scale = track_scale_of(&firefox.profile->timeline, firefox.event);

	fputc('{', out);
	print_members(out, json_pack("{s:o, s:[]}", "meta",
				     json_of_meta(&firefox, profile->machine.objects.origin.began),
				     "libs"));
	fputs(",\n\"shared\": {", out);
	print_stacks(&firefox);
	fputs(",\n", out);
	print_members(out, json_of_functions(&firefox));
	fputs("},\n\"threads\": [", out);
	print_threads(&firefox);
	fputs("]}\n", out);
	hash_free(&firefox.indexes, NULL);
}
