/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A benchmark of the gate's, in JSON:
 *
 *	"command":	[ WORD... ]
 *	"list":		TEXT, if a list names it
 *	"settings":	{ NAME: TEXT }
 *	"libraries":	{ NAME: TEXT }
 *	"unjudged":	TEXT, if there is a reason
 *	"totals":	costs
 *	"outside":	costs, if there are regions
 *	"regions":	{ NAME: costs, with "entries" and "functions" }, if there are any
 *	"functions":	{ FILE: { FUNCTION: costs, with "callers" and "adds" } }
 *
 * Callers have the shape of functions. If functions add anything, "initial_totals" stands in
 * place of "totals", or of a region's costs.
 */
#ifndef GATE_BENCHMARK_JSON_H
#define GATE_BENCHMARK_JSON_H

#include "gate/benchmark.h"

json_t *benchmark_to_json(const struct benchmark *benchmark);

/* Return NULL, or the key of what is wrong. */
const char *benchmark_from_json(struct benchmark *benchmark, const json_t *json);

#endif /* GATE_BENCHMARK_JSON_H */
