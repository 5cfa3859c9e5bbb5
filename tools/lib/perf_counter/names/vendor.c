// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <sys/auxv.h>

#include "internal.h"
#include "kernel/cores.h"
#include "names/vendor.h"

#define VARIABLE	"PERF_COUNTER_EVENT_LISTS"
#define BELOW_PREFIX	"share/perf-counter/event-lists"
#define INDEX		"cpus"

static struct {
	char			*text;
	struct vendor_event	*events;
	size_t			nr;
} list;

static FILE *open_in(const char *directory, const char *name)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", directory, name);
	return fopen(path, "re");
}

/* Each line of the index has a pattern for the CPU's id, and the name of a list. */
static FILE *open_list_in(const char *directory)
{
	FILE *index = open_in(directory, INDEX), *file = NULL;
	char pattern[256], name[64];
	bool found = false;

	while (index && !found && fscanf(index, "%255s %63s", pattern, name) == 2) {
		regex_t regex;

		if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
			continue;
		found = !regexec(&regex, perf_counter_cpu_id(), 0, NULL, 0);
		regfree(&regex);
	}
	if (found)
		file = open_in(directory, name);
	if (index)
		fclose(index);
	return file;
}

/* Set @path to the file that holds this code: the shared library, or the program. */
static int find_own_file(struct dl_phdr_info *object, size_t size __always_unused, void *path)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;

		if ((uintptr_t)&list - start < object->dlpi_phdr[i].p_memsz)
			return realpath(*object->dlpi_name ? object->dlpi_name : "/proc/self/exe",
					path) ? 1 : -1;
	}
	return 0;
}

/* An installation may have been moved, so the lists beside this code come first. */
static FILE *open_list(void)
{
	char own[PATH_MAX], directory[PATH_MAX + sizeof(BELOW_PREFIX) + 8];
	FILE *file = NULL;

	if (secure_getenv(VARIABLE))
		return open_list_in(secure_getenv(VARIABLE));
	if (!getauxval(AT_SECURE) && dl_iterate_phdr(find_own_file, own) > 0) {
		*strrchr(own, '/') = '\0';
		snprintf(directory, sizeof(directory), "%s/../" BELOW_PREFIX, own);
		file = open_list_in(directory);
	}
	file = file ?: open_list_in("/usr/local/" BELOW_PREFIX);
	return file ?: open_list_in("/usr/" BELOW_PREFIX);
}

/* A line has the fields of struct vendor_event, between tabs. */
static void add_event(char *line)
{
	struct vendor_event *event = &list.events[list.nr];

	event->name = strsep(&line, "\t");
	event->pmu = strsep(&line, "\t");
	event->terms = strsep(&line, "\t");
	event->scale = strsep(&line, "\t");
	event->description = line;
	list.nr += line && strlen(event->name) < NAME_BYTES / 2;
}

static void load(void)
{
	FILE *file = open_list();
	size_t size = 0, lines = 1;

	if (!file)
		return;
	if (getdelim(&list.text, &size, '\0', file) > 0) {
		for (const char *at = list.text; (at = strchr(at, '\n')); at++)
			lines++;
		list.events = calloc(lines, sizeof(*list.events));
	}
	for (char *rest = list.text; list.events && rest;)
		add_event(strsep(&rest, "\n"));
	fclose(file);
}

const struct vendor_event *libpc_vendor_events(size_t *nr)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	*nr = list.nr;
	return list.events;
}

static int compare_names(const void *name, const void *event)
{
	return strcmp(name, ((const struct vendor_event *)event)->name);
}

const struct vendor_event *libpc_vendor_find(const char *name)
{
	size_t nr;
	const struct vendor_event *events = libpc_vendor_events(&nr), *found;
	char folded[NAME_BYTES];

	snprintf(folded, sizeof(folded), "%s", name);
	fold_all(folded);
	found = nr ? bsearch(folded, events, nr, sizeof(*events), compare_names) : NULL;
	while (found && found > events && !strcmp(found[-1].name, folded))
		found--;
	return found;
}

static const struct vendor_event *find_on(const char *name, int kind)
{
	for (const struct vendor_event *event = libpc_vendor_find(name);
	     event && event < list.events + list.nr && same_name(event->name, name); event++)
		if (libpc_find_kind(event->pmu) == kind)
			return event;
	return NULL;
}

const struct vendor_event *libpc_vendor_find_on(const char *name, int kind)
{
	const struct vendor_event *event = find_on(name, kind), *low_power;

	/* Some models with a hybrid's list have only performance cores. */
	if (kind == ANY_KIND)
		return event ?: find_on(name, KIND_PERFORMANCE);
	if (!event || kind != KIND_EFFICIENCY || !libpc_hides_low_power())
		return event;

	/* The code would run on the low-power cores too, and must mean the same there. */
	low_power = find_on(name, KIND_LOW_POWER);
	return low_power && !strcmp(low_power->terms, event->terms) ? event : NULL;
}
