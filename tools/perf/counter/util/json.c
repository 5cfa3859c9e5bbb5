// SPDX-License-Identifier: GPL-2.0
#include <float.h>
#include <stdlib.h>

#include "util/json.h"
#include "util/quote.h"
#include "util/util.h"

json_t *json_text(const char *text)
{
	json_t *json = json_string(text);
	FILE *stream;
	char *mended;
	size_t size;

	if (json || !text)
		return json;
	stream = allocated(open_memstream(&mended, &size));
	put_utf8(stream, text);
	xfclose(stream, "a name");
	json = allocated(json_string(mended));
	free(mended);
	return json;
}

void put_json_line(FILE *out, json_t *json)
{
	/* With more digits, 0.1 would show as 0.10000000000000001. */
	json_dumpf(allocated(json), out, JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
	fputc('\n', out);
	json_decref(json);
}
