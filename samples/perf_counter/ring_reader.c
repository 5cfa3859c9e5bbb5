// SPDX-License-Identifier: (LGPL-2.1 OR BSD-2-Clause)
/* Sample this program once in 100,000 branches, and print where it was. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <perf_counter/perf_counter.h>

#define FIELDS	(PERF_COUNTER_RECORD_IP | PERF_COUNTER_RECORD_TID)

static int print_sample(const struct perf_counter_event_header *record, void *arg)
{
	struct perf_counter_sample sample;

	if (!perf_counter_sample_decode(record, FIELDS, &sample))
		fprintf(arg, "thread %u at %#llx\n", sample.tid, sample.ip);
	return 0;
}

int main(void)
{
	struct perf_counter_event *event;
	struct perf_counter_error error;
	struct perf_counter_ring *ring;
	int fd, result;

	if (perf_counter_parse("branches:u", &event, &error) < 0)
		errx(1, "%s", error.message);
	event->hw.irq_period = 100000;
	event->hw.record_type = FIELDS;
	fd = perf_counter_event_open(event, 0, -1, -1, &error);
	ring = fd < 0 ? NULL : perf_counter_ring_map(fd, 8, 0, &error);
	if (!ring)
		errx(1, "%s", error.message);

#pragma GCC unroll 1
	for (int i = 0; i < 1000000; i++)
		asm volatile("");

	result = perf_counter_ring_drain(ring, print_sample, stdout);
	if (result)
		errx(1, "%s", perf_counter_strerror(result));
	printf("%llu lost\n", perf_counter_ring_lost(ring));

	perf_counter_ring_unmap(ring);
	close(fd);
	free(event);
	return 0;
}
