/* SPDX-License-Identifier: GPL-2.0 */
/* Until util/json.h has these. */
#ifndef REPORT_JSON_SHIM_H
#define REPORT_JSON_SHIM_H

#include <jansson.h>
#include <stdlib.h>


static inline json_t *json_text(const char *text)
{
	return json_string(text) ?: json_string("\xef\xbf\xbd");
}

static inline void put_json_line(FILE *out, json_t *json)
{
	json_dumpf(json, out, JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(json);
}

#endif /* REPORT_JSON_SHIM_H */
