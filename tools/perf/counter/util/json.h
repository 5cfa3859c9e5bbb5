/* SPDX-License-Identifier: GPL-2.0 */
/* What every writer of JSON needs beside jansson. */
#ifndef UTIL_JSON_H
#define UTIL_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* As json_string(), but bytes that are not UTF-8 become U+FFFD. NULL gives NULL. */
json_t *json_text(const char *text);

/* For json_pack()'s "o*": a flag that is left out unless it is set. */
static inline json_t *json_if(bool flag)
{
	return flag ? json_true() : NULL;
}

/* Write @json on one line, and drop the reference to it. */
void put_json_line(FILE *out, json_t *json);

#endif /* UTIL_JSON_H */
