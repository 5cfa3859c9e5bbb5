// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "gate/amend.h"
#include "gate/benchmark_json.h"
#include "gate/file.h"
#include "util/json_file.h"
#include "util/util.h"

#define MAX_BYTES	(256 << 20)

/* How many objects enclose the keys of a benchmark, and those of a region */
#define BENCHMARK_LEVEL	3
#define REGION_LEVEL	5

struct gate_file {
	const char *path;
	json_t *root, *benchmarks;
};

static struct gate_file *file_of(const char *path, json_t *root)
{
	struct gate_file *file = xcalloc(1, sizeof(*file));

	*file = (struct gate_file){ path, root, json_object_get(root, "benchmarks") };
	return file;
}

struct gate_file *gate_file_load(const char *path)
{
	struct gate_file *file = file_of(path, json_file_load(path, "baseline", MAX_BYTES));
	uint64_t version;

	if (json_object_get(file->root, "counts"))
		die("%s is a baseline of 'perf-counter stat'; the gate needs its own", path);
	if (!json_get_count(json_object_get(file->root, "gate"), &version) ||
	    !json_is_object(file->benchmarks))
		die("%s is not a baseline: it lacks \"gate\" or \"benchmarks\"", path);
	if (!version || version > GATE_FORMAT)
		die("%s has version %" PRIu64 ", which needs a newer perf-counter", path, version);
	return file;
}

static bool has_contents(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode) && st.st_size;
}

struct gate_file *gate_file_load_or_new(const char *path)
{
	if (path && has_contents(path))
		return gate_file_load(path);
	return file_of(path, json_pack("{si s{}}", "gate", GATE_FORMAT, "benchmarks"));
}

void gate_file_free(struct gate_file *file)
{
	json_decref(file->root);
	free(file);
}

const char *gate_file_next(const struct gate_file *file, const char *name)
{
	json_t *all = file->benchmarks;

	if (!name)
		return json_object_iter_key(json_object_iter(all));
	return json_object_iter_key(json_object_iter_next(all, json_object_iter_at(all, name)));
}

bool gate_file_has(const struct gate_file *file, const char *name)
{
	return json_object_get(file->benchmarks, name);
}

void gate_file_require(const struct gate_file *file, const char *name)
{
	if (gate_file_has(file, name))
		return;
	for (const char *other = NULL; (other = gate_file_next(file, other));)
		note("%s has the benchmark '%s'", file->path, other);
	die("%s has no benchmark '%s'; give --name, or add it with --save", file->path, name);
}

void gate_file_get(const struct gate_file *file, const char *name, struct benchmark *benchmark)
{
	const json_t *json = json_object_get(file->benchmarks, name);
	const char *wrong = json ? benchmark_from_json(benchmark, json) : NULL;

	if (wrong)
		die("%s: \"%s\" of the benchmark '%s' is missing or malformed; save it again",
		    file->path, wrong, name);
	benchmark->is_amended = json_is_true(json_object_get(file->root, "amended"));
}

const char *gate_file_list_of(const struct gate_file *file, const char *name)
{
	return json_string_value(json_object_get(json_object_get(file->benchmarks, name), "list"));
}

/* The mark goes before the benchmarks, where no other change can conflict with it. */
static void mark_amended(struct gate_file *file)
{
	json_incref(file->benchmarks);
	json_object_del(file->root, "benchmarks");
	json_object_set_new(file->root, "amended", json_true());
	json_object_set_new(file->root, "benchmarks", file->benchmarks);
}

void gate_file_put(struct gate_file *file, const char *name, struct benchmark *benchmark)
{
	struct benchmark old = {};

	if (!benchmark_from_json(&old, json_object_get(file->benchmarks, name)) &&
	    amend(benchmark, &old))
		mark_amended(file);
	benchmark_free(&old);
	json_object_set_new(file->benchmarks, name, benchmark_to_json(benchmark));
	json_object_set_new(file->root, "gate", json_integer(GATE_FORMAT));
}

void gate_file_drop(struct gate_file *file, const char *name)
{
	json_object_del(file->benchmarks, name);
}

static int compare_keys(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Return them in an array that ends in NULL. */
static const char **keys_of(json_t *object, bool sorted)
{
	const char **keys = xcalloc(json_object_size(object) + 1, sizeof(*keys)), *key;
	size_t nr = 0;
	json_t *value;

	json_object_foreach(object, key, value)
		keys[nr++] = key;
	if (sorted)
		qsort(keys, nr, sizeof(*keys), compare_keys);
	return keys;
}

/*
 * Git will not merge changes of adjacent lines. So the line of costs lies between two that stay
 * as they are when a neighbour comes or goes, and the comma that may follow has its own.
 */
static void write_function(FILE *out, const json_t *costs, int level, bool is_last)
{
	fprintf(out, "{\n%*s", 2 * (level + 1), "");
	json_dumpf(costs, out, JSON_EMBED);
	fprintf(out, "\n%*s}", 2 * level, "");
	if (!is_last)
		fprintf(out, "\n%*s", 2 * level, "");
}

/*
 * A line for each setting, total and function's costs, so that a diff shows what changed.
 * Benchmarks go by name, so that the order in which they were saved does not show.
 * The members of @json are at @level, and functions at @function_level, if that is not 0.
 */
static void write_object(FILE *out, json_t *json, int level, int function_level)
{
	const char **keys = keys_of(json, level == BENCHMARK_LEVEL - 1);
	bool may_have_functions = level == BENCHMARK_LEVEL || level == REGION_LEVEL;

	for (const char **key = keys; *key; key++) {
		json_t *name = json_string(*key), *value = json_object_get(json, *key);
		bool are_functions = may_have_functions && !strcmp(*key, "functions");

		fprintf(out, "%s\n%*s", key == keys ? "{" : ",", 2 * level, "");
		json_dumpf(name, out, JSON_ENCODE_ANY);
		fputs(": ", out);
		if (!json_object_size(value))
			json_dumpf(value, out, JSON_ENCODE_ANY);
		else if (level == function_level)
			write_function(out, value, level, !key[1]);
		else
			write_object(out, value, level + 1,
				     function_level ?: are_functions ? level + 2 : 0);
		json_decref(name);
	}
	fprintf(out, "\n%*s}", 2 * (level - 1), "");
	free(keys);
}

void gate_file_write(const struct gate_file *file, FILE *out)
{
	write_object(out, file->root, 1, 0);
	fputc('\n', out);
	if (file->path && ftell(out) > MAX_BYTES)
		die("%s would have over %d MiB; save these benchmarks in several files", file->path,
		    MAX_BYTES >> 20);
}

bool gate_file_is_ours(const char *path)
{
	FILE *file = has_contents(path) ? fopen(path, "re") : NULL;
	int version;
	bool ours = file && fscanf(file, " { \"gate\" : %d", &version) == 1;

	if (file)
		fclose(file);
	return ours;
}
