/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A benchmark is one run of one command, as a JSON object:
 *
 *	"command":	[ WORD... ]
 *	"settings":	{ NAME: TEXT }
 *	"totals":	costs
 *	"regions":	{ NAME: costs }, only if the command has marked any
 *	"functions":	{ FILE: { FUNCTION: costs } }
 */
#ifndef GATE_BENCHMARK_H
#define GATE_BENCHMARK_H

#include "gate/guest.h"

/* What a program is asked to count in its named regions, in the order of enum cost. */
#define REGION_EVENTS	"cycles:u,instructions:u,cache-references:u,cache-misses:u,branch-misses:u"

/* It begins with the command alone. */
json_t *benchmark_new(char **command);

/* @text is "NAME", then @separator, then the value. @kind goes before the name. */
void benchmark_add_setting(json_t *benchmark, const char *kind, const char *text, char separator);

void benchmark_add_report(json_t *benchmark, const struct guest_report *report);

/* Return NULL, or the key of what is wrong with a benchmark that was read from a file. */
const char *benchmark_check(const json_t *benchmark);

#endif /* GATE_BENCHMARK_H */
