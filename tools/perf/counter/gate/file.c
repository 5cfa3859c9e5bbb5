// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "gate/file.h"
#include "util/json_file.h"
#include "util/util.h"

#define MAX_BYTES	(256 << 20)

/* The file, its benchmarks, one of them, its functions, and those of one program. */
#define LEVELS		5

json_t *gate_file_load(const char *path)
{
	json_t *file = json_file_load(path, "baseline", MAX_BYTES);
	uint64_t version;

	if (json_object_get(file, "counts"))
		die("%s is a baseline of 'perf-counter stat'; the gate needs its own", path);
	if (!json_get_count(json_object_get(file, "gate"), &version) ||
	    !json_is_object(json_object_get(file, "benchmarks")))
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

json_t *gate_file_load_or_new(const char *path)
{
	if (path && has_contents(path))
		return gate_file_load(path);
	return json_pack("{si s{}}", "gate", GATE_FORMAT, "benchmarks");
}

void gate_file_get(const json_t *file, const char *path, const char *name,
		   struct benchmark *benchmark)
{
	json_t *benchmarks = json_object_get(file, "benchmarks");
	json_t *json = json_object_get(benchmarks, name);
	const char *wrong = benchmark_from_json(benchmark, json), *other;

	if (!json) {
		json_object_foreach(benchmarks, other, json)
			note("%s has the benchmark '%s'", path, other);
		die("%s has no benchmark '%s'; give --name, or add it with --save", path, name);
	}
	if (wrong)
		die("%s: \"%s\" of the benchmark '%s' is missing or malformed; save it again",
		    path, wrong, name);
}

/* By name, so that the order in which they were saved does not show. */
void gate_file_set(json_t *file, const char *name, const struct benchmark *benchmark)
{
	json_t *json = benchmark_to_json(benchmark), *sorted = json_object(), *other;
	const char *key;

	json_object_foreach(json_object_get(file, "benchmarks"), key, other) {
		if (strcmp(key, name) > 0)
			json_object_set(sorted, name, json);
		json_object_set(sorted, key, other);
	}
	json_object_set_new(sorted, name, json);
	json_object_set_new(file, "gate", json_integer(GATE_FORMAT));
	json_object_set_new(file, "benchmarks", sorted);
}

/* A line for each setting, total and function, so that a diff shows what changed. */
static void write_value(FILE *out, json_t *json, int level)
{
	const char *key, *separator = "{";
	json_t *inner;

	if (level == LEVELS || !json_object_size(json)) {
		json_dumpf(json, out, JSON_ENCODE_ANY);
		return;
	}
	json_object_foreach(json, key, inner) {
		json_t *name = json_string(key);

		fprintf(out, "%s\n%*s", separator, 2 * (level + 1), "");
		json_dumpf(name, out, JSON_ENCODE_ANY);
		fputs(": ", out);
		write_value(out, inner, level + 1);
		json_decref(name);
		separator = ",";
	}
	fprintf(out, "\n%*s}", 2 * level, "");
}

void gate_file_write(json_t *file, FILE *out)
{
	write_value(out, file, 0);
	fputc('\n', out);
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
