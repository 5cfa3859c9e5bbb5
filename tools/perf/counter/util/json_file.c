// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "util/json_file.h"
#include "util/util.h"

#define CONFLICT	"<<<<<<< "

/* A static program cannot load iconv's module for UTF-16, but has UCS-2 built in. */
#ifdef STATIC
#define WIDE		"UCS-2"
#else
#define WIDE		"UTF-16"
#endif

static json_t *parse_utf8(const char *text, size_t size, json_error_t *error)
{
	size_t bom = size >= 3 && !memcmp(text, UTF8_BOM, 3) ? 3 : 0;

	return json_loadb(text + bom, size - bom, JSON_REJECT_DUPLICATES, error);
}

/* What cannot be converted is cut off, so that the parser names its line. */
static json_t *parse_wide(const char *encoding, const char *text, size_t size, json_error_t *error)
{
	iconv_t converter = iconv_open("UTF-8", encoding);
	size_t room = 2 * size;
	char *utf8 = xcalloc(room, 1), *end = utf8;
	json_t *json;

	if (converter == (iconv_t)-1)
		die("this machine cannot read %s; save the file as UTF-8", encoding);
	iconv(converter, (char **)&text, &size, &end, &room);
	iconv_close(converter);
	json = parse_utf8(utf8, end - utf8, error);
	free(utf8);
	return json;
}

json_t *json_parse_text(const char *text, size_t size, json_error_t *error)
{
	if (size >= 2 && !memcmp(text, "\xff\xfe", 2))
		return parse_wide(WIDE "LE", text, size, error);
	if (size >= 2 && !memcmp(text, "\xfe\xff", 2))
		return parse_wide(WIDE "BE", text, size, error);
	return parse_utf8(text, size, error);
}

json_t *json_file_load(const char *path, const char *what, size_t max_bytes)
{
	char *text = xcalloc(max_bytes + 1, 1);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, max_bytes + 1, file) : 0;
	json_error_t error;
	json_t *json;

	if (!file || ferror(file))
		die("cannot read the %s %s: %m%s", what, path,
		    errno == ENOENT ? "; make it with --save" : "");
	fclose(file);
	if (size > max_bytes)
		die("%s is too large to be a %s, at over %zu MiB; make one with --save", path,
		    what, max_bytes >> 20);

	json = json_parse_text(text, size, &error);
	if (!json && (!strncmp(text, CONFLICT, strlen(CONFLICT)) || strstr(text, "\n" CONFLICT)))
		die("cannot use the %s %s: line %d: a merge has left a conflict in it\n"
		    "Take either side, as by 'git checkout --ours', and then save it again.",
		    what, path, error.line);
	if (!json)
		die("cannot use the %s %s: line %d: %s; mend the JSON, or remove it and save anew",
		    what, path, error.line, error.text);
	free(text);
	return json;
}

bool json_get_count(const json_t *json, uint64_t *count)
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
