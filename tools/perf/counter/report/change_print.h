/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison as a table, as JSON and as a flame graph. */
#ifndef REPORT_CHANGE_PRINT_H
#define REPORT_CHANGE_PRINT_H

#include <stdio.h>

#include "report/change.h"

/* A function that changed by less than @min_share, in percent, is left out. */
void changes_print_text(FILE *out, const struct changes *changes, double min_share,
			bool full_names);
struct json_t *changes_to_json(const struct changes *changes, double min_share);
void changes_print_svg(FILE *out, const struct changes *changes);

#endif /* REPORT_CHANGE_PRINT_H */
