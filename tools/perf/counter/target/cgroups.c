// SPDX-License-Identifier: GPL-2.0
#include <fts.h>
#include <limits.h>
#include <regex.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <perf_counter/cgroup.h>

#include "target/cgroups.h"
#include "util/containers.h"
#include "util/util.h"

/* With one of these anywhere in the list, all of its items are patterns. */
#define PATTERN_CHARACTERS	"{}[]()|*+?^$"

static void add_cgroup(struct cgroups *cgroups, const char *name, char *path)
{
	cgroups->at = grow_array(cgroups->at, cgroups->nr, sizeof(*cgroups->at));
	cgroups->at[cgroups->nr++] = (struct cgroup){ xstrdup(name), path };
}

/* Cut the next item off a list, or return NULL. "\," is a comma within an item. */
static char *next_item(char **rest)
{
	char *item = *rest, *from = item, *to = item;

	if (!item)
		return NULL;
	while (*from && *from != ',') {
		from += from[0] == '\\' && from[1] == ',';
		*to++ = *from++;
	}
	*rest = *from ? from + 1 : NULL;
	*to = '\0';
	return item;
}

static bool exists(const char *path, struct perf_counter_error *error)
{
	int fd = perf_counter_cgroup_open(path, error);

	return fd >= 0 && !close(fd);
}

void cgroup_choice_add(struct cgroup_choice *choice, const char *list, size_t nr_events)
{
	char *copy = xstrdup(list), *rest = copy, *name;
	struct perf_counter_error error;

	while ((name = next_item(&rest))) {
		if (*name && !exists(name, &error))
			die("-G: %s", error.message);
		add_cgroup(&choice->named, name, xstrdup(name));
	}
	free(copy);
	/* With an unset variable for a name, the whole machine would pass for a cgroup. */
	if (!*list && choice->named.nr == 1)
		die("-G: the name is empty; give / for the root cgroup");
	if (choice->named.nr == 1)
		choice->reach = nr_events ?: SIZE_MAX;
}

const struct cgroup *cgroup_of_event(const struct cgroup_choice *choice, size_t event)
{
	if (event < choice->named.nr && *choice->named.at[event].name)
		return &choice->named.at[event];
	return event < choice->reach ? choice->named.at : NULL;
}

bool same_cgroup(const struct cgroup *a, const struct cgroup *b)
{
	return a == b || (a && b && !strcmp(a->name, b->name));
}

void cgroup_choice_check(const struct cgroup_choice *choice,
			 const struct perf_counter_event *events, size_t nr_events)
{
	for (size_t i = nr_events ?: 1; i < choice->named.nr; i++)
		if (*choice->named.at[i].name)
			die("-G has a name for each event of -e, and none is left for '%s'",
			    choice->named.at[i].name);
	for (size_t i = 1; i < nr_events; i++)
		if (events[i].flags & PERF_COUNTER_MEMBER &&
		    !same_cgroup(cgroup_of_event(choice, i), cgroup_of_event(choice, i - 1)))
			die("%s and %s are in one group; give -G the same cgroup for both",
			    events[i - 1].name, events[i].name);
}

bool cgroups_walk(cgroup_fn *visit, void *arg)
{
	char root[PATH_MAX], *roots[] = { root, NULL };
	FTSENT *entry;
	FTS *walk;

	if (perf_counter_cgroup_root(root, sizeof(root), NULL))
		return false;
	walk = allocated(fts_open(roots, FTS_COMFOLLOW | FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT |
				  FTS_XDEV, NULL));
	while ((entry = fts_read(walk)))
		if (entry->fts_info == FTS_D)
			visit(root, entry->fts_level ? entry->fts_path + strlen(root) : "/", arg);
	fts_close(walk);
	return true;
}

struct search {
	struct cgroups	*found;
	regex_t		*patterns;
	size_t		nr_patterns;
	bool		wants_root;
};

static void add_if_matching(const char *root, const char *path, void *arg)
{
	const struct search *search = arg;
	const char *name = path + 1;
	bool matches = !*name && search->wants_root;

	for (size_t i = 0; !matches && i < search->nr_patterns; i++)
		matches = !regexec(&search->patterns[i], name, 0, NULL, 0);
	if (matches)
		add_cgroup(search->found, *name ? name : path, xasprintf("%s%s", root, path));
}

static void add_pattern(struct search *search, const char *text)
{
	regex_t *pattern;
	char message[128];
	int code;

	search->patterns = grow_array(search->patterns, search->nr_patterns, sizeof(*pattern));
	pattern = &search->patterns[search->nr_patterns++];
	code = regcomp(pattern, text, REG_NOSUB);
	if (!code)
		return;
	regerror(code, pattern, message, sizeof(message));
	die("--for-each-cgroup: '%s' is no basic regular expression: %s", text, message);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(((const struct cgroup *)a)->name, ((const struct cgroup *)b)->name);
}

static void select_by_patterns(struct cgroups *cgroups, char *list)
{
	struct search search = { .found = cgroups };
	struct perf_counter_error error;
	const char *text;

	if (!exists("/", &error))
		die("--for-each-cgroup: %s", error.message);
	while ((text = next_item(&list))) {
		if (*text)
			add_pattern(&search, text);
		search.wants_root |= !*text;
	}
	cgroups_walk(add_if_matching, &search);
	if (cgroups->nr)
		qsort(cgroups->at, cgroups->nr, sizeof(*cgroups->at), compare_names);
	while (search.nr_patterns)
		regfree(&search.patterns[--search.nr_patterns]);
	free(search.patterns);
}

static void select_by_names(struct cgroups *cgroups, char *list)
{
	struct perf_counter_error error;
	struct strings seen = {};
	const char *name;

	while ((name = next_item(&list))) {
		name = *name ? name : "/";
		if (strings_have(&seen, name))
			continue;
		strings_intern(&seen, name);
		if (exists(name, &error))
			add_cgroup(cgroups, name, xstrdup(name));
		else
			note("%s", error.message);
	}
	strings_free(&seen);
}

void cgroups_select(struct cgroups *cgroups, const char *list)
{
	char *copy = xstrdup(list);

	if (strpbrk(list, PATTERN_CHARACTERS))
		select_by_patterns(cgroups, copy);
	else
		select_by_names(cgroups, copy);
	free(copy);
	if (!cgroups->nr)
		die("no cgroup matches '%s'; --for-each-cgroup '.*' takes all", list);
}
