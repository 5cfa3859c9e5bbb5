/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The course of a measurement by record or top.
 *
 *	sampling_option() for each option
 *	sampler_open(), after which @events is known
 *	sampler_start()
 *	sampler_round() until it is false
 *	sampler_stop(), sampler_finish()
 */
#ifndef RECORD_SAMPLER_H
#define RECORD_SAMPLER_H

#include "record/sources.h"
#include "record/pipeline.h"
#include "target/workload.h"

/* Zero it and fill in @options. */
struct sampler {
	struct sampling_options options;
	struct events events;
	struct workload workload;
	struct sources sources;
	struct pipeline pipeline;
	struct pollfd *fds;	/* for a round to wait on */
	size_t nr_fds;
	bool uses_perf_events;
	bool is_partial;	/* after sampler_stop(), which has said why */
};

void sampler_open(struct sampler *sampler, char **command);
void sampler_start(struct sampler *sampler, const struct record_sink *sink, struct spool *spool);
bool sampler_round(struct sampler *sampler, int timeout_ms, struct pollfd *also);
void sampler_flush(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);
int sampler_finish(struct sampler *sampler);

#endif /* RECORD_SAMPLER_H */
