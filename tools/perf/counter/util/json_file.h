/* SPDX-License-Identifier: GPL-2.0 */
/* Reading JSON as editors and other programs save it. */
#ifndef UTIL_JSON_FILE_H
#define UTIL_JSON_FILE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* UTF-8, or UTF-16 with a byte-order mark. A key may stand only once. */
json_t *json_parse_text(const char *text, size_t size, json_error_t *error);

/* The same from a file, or die. @what is as "baseline". */
json_t *json_file_load(const char *path, const char *what, size_t max_bytes);

/* A whole number below 2^63. Other writers may turn 2000000 into 2e6 or "2000000". */
bool json_get_count(const json_t *json, uint64_t *count);

#endif /* UTIL_JSON_FILE_H */
