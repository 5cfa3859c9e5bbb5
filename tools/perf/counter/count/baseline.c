// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>

#include "count/baseline.h"
#include "util/quote.h"
#include "util/util.h"

#define FORMAT_VERSION	1
#define MAX_BYTES	(1 << 20)
#define UTF8_BOM	"\xef\xbb\xbf"

void baseline_add(struct baseline *baseline, const char *event, uint64_t count)
{
	baseline->entries = xreallocarray(baseline->entries, baseline->nr + 1,
					  sizeof(*baseline->entries));
	baseline->entries[baseline->nr++] = (struct baseline_entry){ xstrdup(event), count };
}

const struct baseline_entry *baseline_find(const struct baseline *baseline, const char *event)
{
	for (size_t i = 0; i < baseline->nr; i++)
		if (!strcasecmp(baseline->entries[i].event, event))
			return &baseline->entries[i];
	return NULL;
}

void baseline_free(struct baseline *baseline)
{
	while (baseline->nr)
		free(baseline->entries[--baseline->nr].event);
	free(baseline->entries);
	baseline->entries = NULL;
}

/* Other JSON writers may turn 2000000 into 2000000.0, 2e6 or "2000000". */
static bool get_count(const json_t *json, uint64_t *count)
{
	const char *digits = json_string_value(json);
	double real = json_real_value(json);

	if (json_is_integer(json)) {
		*count = json_integer_value(json);
		return json_integer_value(json) >= 0;
	}
	if (digits) {
		*count = strtoull(digits, NULL, 10);
		return *digits && !digits[strspn(digits, "0123456789")] && *count <= INT64_MAX;
	}
	if (!json_is_real(json) || real < 0 || real >= 0x1p63)
		return false;
	*count = real;
	return *count == real;
}

static char *take_counts(struct baseline *baseline, const json_t *root)
{
	json_t *counts = json_object_get(root, "counts"), *value;
	uint64_t version, count;
	const char *event;

	if (!get_count(json_object_get(root, "version"), &version) || !json_object_size(counts))
		return xstrdup("it lacks \"version\" or \"counts\"; make a baseline with --save");
	if (version != FORMAT_VERSION)
		return xasprintf("it has version %" PRIu64 ", which needs a newer perf-counter",
				 version);

	json_object_foreach(counts, event, value) {
		if (!get_count(value, &count))
			return xasprintf("the count of '%s' is not a whole number", event);
		if (baseline_find(baseline, event))
			return xasprintf("'%s' stands in it twice; keep one", event);
		baseline_add(baseline, event, count);
	}
	return NULL;
}

static char *parse_utf8(struct baseline *baseline, const char *text, size_t size)
{
	size_t bom = size >= 3 && !memcmp(text, UTF8_BOM, 3) ? 3 : 0;
	json_error_t error;
	json_t *root = json_loadb(text + bom, size - bom, JSON_REJECT_DUPLICATES, &error);
	char *wrong;

	if (!root)
		return xasprintf("line %d: %s; mend the JSON, or make a baseline with --save",
				 error.line, error.text);
	wrong = take_counts(baseline, root);
	json_decref(root);
	if (wrong)
		baseline_free(baseline);
	return wrong;
}

/* As Notepad and PowerShell write it. */
static char *parse_utf16(struct baseline *baseline, const char *text, size_t size)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = 2 * size;
	char *utf8 = xcalloc(room, 1), *to = utf8, *from = (char *)text, *wrong;

	if (converter == (iconv_t)-1 || iconv(converter, &from, &size, &to, &room) == (size_t)-1)
		wrong = xstrdup("it cannot be converted from UTF-16; save it as UTF-8");
	else
		wrong = parse_utf8(baseline, utf8, to - utf8);
	if (converter != (iconv_t)-1)
		iconv_close(converter);
	free(utf8);
	return wrong;
}

char *baseline_parse(struct baseline *baseline, const char *text, size_t size)
{
	*baseline = (struct baseline){};
	if (size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2)))
		return parse_utf16(baseline, text, size);
	return parse_utf8(baseline, text, size);
}

void baseline_load(struct baseline *baseline, const char *path)
{
	char *text = xcalloc(MAX_BYTES + 1, 1), *wrong;
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_BYTES + 1, file) : 0;

	if (!file || ferror(file))
		die("cannot read the baseline %s: %m%s", path,
		    errno == ENOENT ? "; make it with --save" : "");
	fclose(file);
	if (size > MAX_BYTES)
		die("%s is too large to be a baseline; make one with --save", path);

	wrong = baseline_parse(baseline, text, size);
	if (wrong)
		die("cannot use the baseline %s: %s", path, wrong);
	free(text);
}

/* A count on each line, so that version control shows what changed. */
void baseline_write(const struct baseline *baseline, FILE *out)
{
	fprintf(out, "{\n  \"version\": %d,\n  \"counts\": {", FORMAT_VERSION);
	for (size_t i = 0; i < baseline->nr; i++) {
		fputs(i ? ",\n    " : "\n    ", out);
		put_json(out, baseline->entries[i].event);
		fprintf(out, ": %" PRIu64, baseline->entries[i].count);
	}
	fputs("\n  }\n}\n", out);
}

/* Write to a new file beside @path, and rename that over it. */
static void replace(const struct baseline *baseline, const char *path, const struct stat *old)
{
	char *draft = xasprintf("%s.%d", path, getpid());
	FILE *file = fopen(draft, "wxe");

	if (!file)
		die("cannot write beside %s: %m", path);
	if (old)
		fchmod(fileno(file), old->st_mode & ACCESSPERMS);
	baseline_write(baseline, file);
	if (fflush(file) || ferror(file) || fsync(fileno(file)) || fclose(file) ||
	    rename(draft, path)) {
		note("cannot write %s: %m", path);
		unlink(draft);
		exit(EXIT_TROUBLE);
	}
	free(draft);
}

void baseline_save(const struct baseline *baseline, const char *path)
{
	struct stat old;
	bool exists = !stat(path, &old);
	char *resolved;
	FILE *file;

	if (!exists || (S_ISREG(old.st_mode) && strcmp(path, "/dev/stdout"))) {
		resolved = realpath(path, NULL);
		replace(baseline, resolved ?: path, exists ? &old : NULL);
		free(resolved);
		return;
	}
	file = fopen(path, "ae");
	if (!file)
		die("cannot write %s: %m", path);
	baseline_write(baseline, file);
	xfclose(file, path);
}
