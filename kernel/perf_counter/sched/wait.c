// SPDX-License-Identifier: GPL-2.0
#include "hw/count.h"
#include "sample/period.h"
#include "sample/wait.h"
#include "sched/group.h"
#include "sched/wait.h"

/* Returns true if that has used up the allowance. */
static bool sample_part(struct perf_counter_instance *inst, struct perf_counter_wait *part)
{
	struct perf_counter_site site;

	if (!is_due(inst) || !takes_overflows(inst))
		return false;
	site = perf_counter_site_of_wait(inst, part);
	return part->remote ? perf_counter_overflow_away(inst, &site) :
			      perf_counter_overflow(inst, &site);
}

/*
 * The wall clock @inst is due. Its thread is current and was called at @ip, or else is
 * described by @remote. The wait is taken off the count, and added again part by part.
 */
void perf_counter_sample_wait(struct perf_counter_instance *inst, unsigned long ip,
			      const struct perf_counter_remote_user *remote)
{
	struct perf_counter_wait parts[NR_WAIT_PARTS], *part;
	bool spent = false;

	perf_counter_describe_wait(inst, ip, parts);
	for (part = parts; part < parts + NR_WAIT_PARTS; part++)
		perf_counter_add_events(inst, -part->length);
	for (part = parts; part < parts + NR_WAIT_PARTS; part++) {
		perf_counter_add_events(inst, part->length);
		part->remote = remote;
		spent |= sample_part(inst, part);
	}
	if (spent)
		perf_counter_stop_spent(inst);
}

/* The thread of @ctx is back. A clock that was turned off meanwhile may be owed samples too. */
void perf_counter_sample_waits(struct perf_counter_context *ctx, unsigned long ip)
{
	struct perf_counter_instance *leader, *inst;

	for_each_group(leader, ctx) {
		for_each_in_group(inst, leader) {
			if (!inst->counts_waits || !is_due(inst))
				continue;

			perf_counter_sample_wait(inst, ip, NULL);
			if (inst->sched.state != STATE_ACTIVE)
				perf_counter_handle_stopped(inst);
			else if (!perf_counter_clock_is_armed(ctx->sched.cpu, inst))
				perf_counter_arm_clock(inst);
		}
	}
}

/* A sample of a wait has found no room. It stands for all that has been counted since, too. */
void perf_counter_sample_stalled_wait(struct perf_counter_instance *inst)
{
	struct perf_counter_wait part = {
		.flags	= inst->sample.stalled_wait,
		.time	= perf_counter_wall_time(),
	};

	if (sample_part(inst, &part))
		perf_counter_stop_spent(inst);
}
