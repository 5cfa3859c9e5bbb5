// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "report/filter.h"
#include "util/command.h"
#include "util/util.h"

#define MAX_PID		(1 << 22)
#define FILE_PREFIX	"file://"

void choice_add_numbers(struct hash *numbers, const char *option, const char *list)
{
	size_t nr;
	int *each = parse_numbers(option, list, 0, MAX_PID, &nr);

	while (nr--)
		hash_insert(numbers, each[nr], 0, numbers);
	free(each);
}

static void add_lines(struct strings *names, const char *option, const char *path)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size;

	while (file && getline(&line, &size, file) > 0) {
		line[strcspn(line, "\r\n")] = '\0';
		if (*line)
			strings_intern(names, line);
	}
	if (!file || ferror(file))
		die("%s: cannot read %s: %m", option, path);
	free(line);
	fclose(file);
}

/* @list has names between commas. "file://PATH" stands for the lines of that file. */
void choice_add_names(struct strings *names, const char *option, const char *list)
{
	char *copy = xstrdup(list), *rest = copy, *name;

	while ((name = strtok_r(rest, ",", &rest))) {
		if (strncmp(name, FILE_PREFIX, strlen(FILE_PREFIX)))
			strings_intern(names, name);
		else
			add_lines(names, option, name + strlen(FILE_PREFIX));
	}
	if (!names->table)
		die("%s: '%s' has no name in it", option, list);
	free(copy);
}

void choice_free(struct choice *choice)
{
	hash_free(&choice->pids, NULL);
	hash_free(&choice->tids, NULL);
	hash_free(&choice->cpus, NULL);
	strings_free(&choice->commands);
	strings_free(&choice->objects);
	strings_free(&choice->symbols);
	strings_free(&choice->excluded);
}

/* A @range that is zeroed has had no sample yet. */
void widen_to_sample(struct time_range *range, const struct sample *sample)
{
	struct time_range span = span_of(sample);

	range->start = range->end ? MIN(range->start, span.start) : span.start;
	range->end = MAX(range->end, span.end);
}

/* Return: how much of the time that a wall clock's @sample stands for was chosen. */
uint64_t filter_weight(const struct filter *filter, const struct sample *sample)
{
	return filter->times.nr ? time_ranges_overlap(&filter->times, span_of(sample)) :
				  sample->period;
}

static bool is_in_time(const struct filter *filter, const struct sample *sample)
{
	if (is_wall_clock(sample->event))
		return filter_weight(filter, sample);
	return time_ranges_have(&filter->times, sample->time);
}

static bool allows(const struct hash *numbers, uint32_t number)
{
	return !numbers->table || hash_find(numbers, number, 0);
}

static enum verdict hide_unless(const struct filter *filter, bool is_chosen)
{
	if (is_chosen)
		return SHOWN;
	return filter->choice->relative ? DROPPED : HIDDEN;
}

/* Judges by all that needs no look at the stack. */
enum verdict filter_sample(struct filter *filter, struct tasks *tasks, const struct sample *sample)
{
	const struct choice *choice = filter->choice;
	const char *command = tasks_name(tasks, sample->pid, sample->tid, false)->comm;

	widen_to_sample(&filter->seen, sample);
	if ((filter->times.nr && !is_in_time(filter, sample)) ||
	    !allows(&choice->cpus, sample->cpu))
		return DROPPED;
	return hide_unless(filter, allows(&choice->pids, sample->pid) &&
				   allows(&choice->tids, sample->tid) &&
				   (!choice->commands.table ||
				    strings_have(&choice->commands, command)));
}

static bool names_object(const struct strings *names, const struct frame *frame)
{
	return strings_have(names, frame->object->name) ||
	       strings_have(names, frame->object->file.path);
}

static bool names_function(const struct strings *names, const struct frame *frame)
{
	return strings_have(names, frame->plain) ||
	       strings_have(names, frame->signature ?: frame->label) ||
	       (frame->function.name && strings_have(names, frame->function.name));
}

/* Names can be long and stacks deep, so each frame is looked up in a list only once. */
static bool is_listed(struct filter *filter, const struct strings *names, const struct frame *frame)
{
	static bool answers[] = { false, true };
	bool *answer = hash_find(&filter->matches, (uintptr_t)names, (uintptr_t)frame);

	if (!answer) {
		answer = &answers[names == &filter->choice->objects ? names_object(names, frame) :
								      names_function(names, frame)];
		hash_insert(&filter->matches, (uintptr_t)names, (uintptr_t)frame, answer);
	}
	return *answer;
}

bool filter_excludes(struct filter *filter, const struct frame *frame)
{
	const struct strings *names = &filter->choice->excluded;
	bool excludes = names->table && is_listed(filter, names, frame);

	filter->has_excluded |= excludes;
	return excludes;
}

/* A table has the sample under the function that is at @depth of @stack. */
enum verdict filter_stack(struct filter *filter, const struct stack *stack, size_t depth)
{
	const struct choice *choice = filter->choice;
	const struct frame *frame = stack_frame(stack, depth);

	for (size_t i = 0; choice->excluded.table && i < stack_depth(stack); i++) {
		if (filter_excludes(filter, stack_frame(stack, i)))
			return DROPPED;
	}
	if (choice->objects.table && !is_listed(filter, &choice->objects, frame))
		return hide_unless(filter, false);
	/* perf knows only the real function, so that has all that is inlined in it. */
	return hide_unless(filter, !choice->symbols.table ||
				   is_listed(filter, &choice->symbols, frame) ||
				   (!depth && stack->sampled &&
				    is_listed(filter, &choice->symbols, stack->sampled)));
}

void filter_free(struct filter *filter)
{
	free(filter->times.list);
	hash_free(&filter->matches, NULL);
}
