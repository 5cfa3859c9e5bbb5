// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gate/libraries.h"
#include "gate/paths.h"
#include "util/json.h"
#include "util/util.h"

/* It goes before the checksum of a library that is not the system's. */
#define LOCAL		"local "
#define PROJECTS	"the project's"

/* Return the end of ".so" in @name, or NULL if it is no library's. */
static const char *end_of_stem(const char *name)
{
	for (const char *at = name; (at = strstr(at, ".so")); at++)
		if (!at[3] || at[3] == '.')
			return at + 3;
	return NULL;
}

static void add_library(struct benchmark *benchmark, const char *path, bool is_system)
{
	json_t *name = json_text(basename(path));

	benchmark->libraries = grow_array(benchmark->libraries, benchmark->nr_libraries,
					  sizeof(*benchmark->libraries));
	benchmark->libraries[benchmark->nr_libraries++] = (struct setting){
		xstrdup(json_string_value(name)),
		xasprintf("%s%08" PRIx64, is_system ? "" : LOCAL, path_checksum(path)),
	};
	json_decref(name);
}

static int compare_libraries(const void *first, const void *second)
{
	const struct setting *a = first, *b = second;

	return strcmp(a->name, b->name) ?: strcmp(a->value, b->value);
}

void libraries_find(struct benchmark *benchmark, const char *skipped)
{
	const struct buffer *files = &benchmark->opened;
	char *cwd = getcwd(NULL, 0);
	struct strings paths = {};
	struct hash seen = {};

	for (size_t at = 0; at < files->size; at += strlen(files->data + at) + 1) {
		char *real = realpath(files->data + at, NULL);
		const char *path = real ? strings_take(&paths, real) : NULL;
		bool is_system = path && path_is_of_system(path, cwd);

		if (!path || hash_find(&seen, (uintptr_t)path, 0) ||
		    (skipped && path_below(path, skipped)))
			continue;
		hash_insert(&seen, (uintptr_t)path, 0, (void *)path);
		if ((end_of_stem(basename(path)) || (is_system && !access(path, X_OK))) &&
		    path_is_compiled(path))
			add_library(benchmark, path, is_system);
	}
	if (benchmark->nr_libraries)
		qsort(benchmark->libraries, benchmark->nr_libraries, sizeof(struct setting),
		      compare_libraries);
	hash_free(&seen, NULL);
	strings_free(&paths);
	free(cwd);
}

/* Another version may have another number after ".so". */
static const struct setting *find_library(const struct benchmark *benchmark, const char *name)
{
	const char *end = end_of_stem(name);
	const struct setting *found = NULL;

	for (size_t i = 0; i < benchmark->nr_libraries; i++) {
		const struct setting *library = &benchmark->libraries[i];

		if (!strcmp(library->name, name))
			return library;
		if (end && !strncmp(library->name, name, end - name))
			found = library;
	}
	return found;
}

void libraries_compare(struct buffer *names, const struct benchmark *old,
		       const struct benchmark *new)
{
	for (size_t i = 0; i < new->nr_libraries; i++) {
		const struct setting *now = &new->libraries[i];
		const struct setting *before = find_library(old, now->name);

		if (before && strcmp(before->value, now->value) &&
		    strcmp(before->value, PROJECTS) && strcmp(now->value, PROJECTS))
			buffer_add(names, &now->name, sizeof(now->name));
	}
}

void libraries_amend(struct benchmark *new, const struct benchmark *old)
{
	for (size_t i = 0; i < new->nr_libraries; i++) {
		struct setting *now = &new->libraries[i];
		const struct setting *before = find_library(old, now->name);

		if (before && strcmp(before->value, now->value) &&
		    !strncmp(now->value, LOCAL, strlen(LOCAL))) {
			free(now->value);
			now->value = xstrdup(PROJECTS);
		}
	}
}
