// SPDX-License-Identifier: GPL-2.0
#include "qemu/osdep.h"
#include "qemu/units.h"
#include "pmu/model.h"
#include "timeline.h"

/*
 * A slice is at least this long, and a block has a line in it if it took so long. Both
 * double whenever the timeline has grown by COARSER_BYTES, which bounds its size.
 */
#define SLICE_NS	250000
#define ROW_TICKS	TICKS(1000)
#define COARSER_BYTES	(64 * MiB)

#define MOST_OUTPUT	(64 * MiB)

static FILE *lines;
static char *text;
static size_t text_size;

static struct sim_tally slice;
static int64_t slice_start_ns;
static unsigned int most_cuts;		/* that one thread has made */
static uint64_t reads;
static size_t output_bytes;

void sim_timeline_clear(void)
{
	if (lines)
		fclose(lines);
	free(text);
	lines = open_memstream(&text, &text_size);
	if (!lines)
		abort();
	sim_tally_clear(&slice);
	slice_start_ns = sim_now_ns();
	most_cuts = 0;
	output_bytes = 0;
}

struct sim_tally *sim_timeline_tally(void)
{
	return &slice;
}

void sim_timeline_note_clock(struct sim_thread *thread)
{
	int coarseness = text_size / COARSER_BYTES;
	int64_t now = sim_now_ns();

	reads++;
	if (now - slice_start_ns < (int64_t)SLICE_NS << coarseness)
		return;
	sim_collect();
	fprintf(lines, "slice %" PRId64 " %" PRId64 "\n", slice_start_ns, now);
	sim_tally_write(&slice, lines, (uint64_t)ROW_TICKS << coarseness);
	fflush(lines);
	sim_tally_clear(&slice);
	slice_start_ns = now;
	thread->cuts++;
	most_cuts = MAX(most_cuts, thread->cuts);
}

uint64_t sim_timeline_take_reads(void)
{
	uint64_t taken = reads;

	reads = 0;
	return taken;
}

void sim_read_clock(void)
{
	CPUX86State *env = cpu_env(current_cpu);

	sim_show_time();
	if (env->pmu && pmu_level(env->hflags) == PMU_USER && env->pmu->sim.core &&
	    env->pmu->sim.thread)
		sim_timeline_note_clock(env->pmu->sim.thread);
}

void sim_timeline_note_write(uint32_t space, int fd, uint64_t address, size_t size)
{
	g_autofree char *bytes = NULL;

	if (fd != STDOUT_FILENO && fd != STDERR_FILENO)
		return;
	output_bytes += size;
	if (output_bytes > MOST_OUTPUT)
		return;
	bytes = g_malloc0(size + 1);
	cpu_memory_rw_debug(current_cpu, address, bytes, size, false);
	sim_hurry_note_output(bytes);
	output_bytes += fprintf(lines, "output %" PRId64 " %u %d %zu\n", sim_now_ns(), space, fd,
				size);
	bytes[size] = '\n';
	fwrite(bytes, 1, size + 1, lines);
}

void sim_timeline_write(FILE *file)
{
	fflush(lines);
	fwrite(text, 1, text_size, file);
	fprintf(file, "timeline %u %d\n", most_cuts, output_bytes > MOST_OUTPUT);
}
