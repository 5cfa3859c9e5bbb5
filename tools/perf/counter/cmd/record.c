// SPDX-License-Identifier: GPL-2.0
/* perf-counter record: samples into a file. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "perf_data/writer.h"
#include "record/sampler.h"
#include "symbols/keep.h"
#include "util/output_file.h"
#include "util/util.h"

static const char help[] =
	"Usage: perf-counter record [OPTION]... [--] [COMMAND [ARG]...]\n"
	"Sample a command, processes or CPUs into a file, for report or for perf.\n"
	"\n"
	SAMPLING_HELP
	"  -o, --output FILE       the default is perf.data; an earlier one becomes FILE.old\n"
	"  -q, --quiet             print no summary; losses are still reported\n";

static const struct option options[] = {
	SAMPLING_OPTIONS,
	{ "output",	required_argument,	NULL, 'o' },
	{ "quiet",	no_argument,		NULL, 'q' },
	{}
};

/* The options of perf record that this lacks. */
#define LACKING \
	"-B -b -D -d -I -j -k -N -n -P -R -r -S -s -T -u -v -W -z --affinity --aio " \
	"--all-kernel --all-user --aux-sample --branch-any --branch-filter " \
	"--buildid-all --buildid-mmap --clang-opt --clang-path --clockid " \
	"--code-page-size --compression-level --control --data --data-mmap --data-page-size " \
	"--debuginfod --delay --dry-run --exclude-perf --filter --group --intr-regs --kcore " \
	"--kernel-callchains --latency --max-size --mmap-flush --namespaces --no-bpf-event " \
	"--no-buffering --no-buildid --no-buildid-cache --no-samples --num-thread-synthesize " \
	"--off-cpu --off-cpu-thresh --overwrite --per-thread --period --pfm-events --phys-data " \
	"--proc-map-timeout --raw-samples --realtime --running-time --sample-cpu " \
	"--sample-identifier --sample-mem-info --setup-filter --snapshot --stat --strict-freq " \
	"--switch-events --switch-max-files --switch-output --switch-output-event --synth " \
	"--tail-synthesize --threads --timestamp --timestamp-boundary --timestamp-filename " \
	"--transaction --uid --user-callchains --user-regs --verbose --vmlinux --weight"

/* A recording is written here and there, and nothing else may write to its file. */
static void open_output(struct output_file *output, const char *path)
{
	struct stat st, standard;

	if (!stat(path, &st) && (S_ISFIFO(st.st_mode) || S_ISDIR(st.st_mode)))
		die("cannot write %s: it is not a regular file", path);
	output_file_open(output, "-o", path, OUTPUT_KEEP_OLD | OUTPUT_PRIVATE);
	if (fstat(output->fd, &st) || lseek(output->fd, 0, SEEK_CUR) < 0)
		die("cannot write a recording to %s: it is not a regular file", output->path);
	if (!S_ISREG(st.st_mode))
		return;
	if (st.st_size && !output->must_empty)
		die("cannot add a recording to what %s already holds", output->path);
	fcntl(output->fd, F_SETFL, 0);	/* not O_APPEND */

	if (!fstat(STDERR_FILENO, &standard) && is_same_file(&st, &standard))
		die("%s is also standard error; send that elsewhere", output->path);
	if (!fstat(STDOUT_FILENO, &standard) && is_same_file(&st, &standard))
		dup2(STDERR_FILENO, STDOUT_FILENO);
}

static void start_recording(struct spool *spool, struct writer *writer, struct sampler *sampler,
			    struct output_file *output, char **argv)
{
	const struct record_sink sink = { &writer->pending, writer_flush, writer };
	struct events *events = &sampler->events;

	output_file_start(output);
	spool_open(spool, writer, output->fd, output->draft ?: output->path);
	for (size_t i = 0; spool->fd >= 0 && i < events->nr; i++) {
		if (events->list[i].flags & EVENT_UNWOUND)
			events->list[i].flags |= EVENT_SPOOLED;
	}
	writer_start(writer, dup(output->fd), events, argv);
	if (writer->error)
		die("cannot write %s: %s", output->path, strerror(writer->error));
	sampler_start(sampler, &sink, spool->fd < 0 ? NULL : spool);
	/* Only now, so that a false start displaces nothing. */
	output_file_publish(output);
}

static void end_recording(struct spool *spool, struct writer *writer, struct sampler *sampler)
{
	struct pipeline *pipeline = &sampler->pipeline;
	struct buffer names = {};

	pipeline->callers.nr_without_goroutine +=
		spool_finish(spool, &pipeline->machine, &sampler->events);
	if (spool->fd >= 0)
		keep_names(&pipeline->machine, &names);
	machine_explain(&pipeline->machine);
	writer_add_ending(writer, &sampler->events, &names);
	writer_close(writer);
	buffer_free(&names);
}

static void note_losses(const struct sampler *sampler, uint64_t samples)
{
	const struct pipeline *pipeline = &sampler->pipeline;
	bool could_wait = !sampler->options.lossless && !sampler->uses_perf_events &&
			  !target_is_cpus(&sampler->options.target);

	if (pipeline->lost)
		note("lost %" PRIu64 " samples (%.1f%%); try a larger -c or -m%s", pipeline->lost,
		     100.0 * pipeline->lost / (pipeline->lost + samples),
		     could_wait ? ", or --lossless" : "");
	if (pipeline->throttled && sampler->uses_perf_events)
		note("perf_events has skipped samples that came too fast; %s",
		     "try a larger -c, or raise kernel.perf_event_max_sample_rate");
	else if (pipeline->throttled && pipeline->lost)
		note("some came faster than the kernel allows, which only a larger -c can help");
	if (pipeline->lost_other)
		note("lost %" PRIu64 " other records, of names or callers; try a larger -m",
		     pipeline->lost_other);
}

static void advise_pause(const struct sampler *sampler)
{
	uint64_t nr = sampler->pipeline.callers.nr_without_goroutine;

	if (nr && !sampler->options.pause && !sampler->options.no_pause &&
	    !sampler->uses_perf_events)
		note("%" PRIu64 " stacks end where Go left its goroutine's; --pause follows it%s",
		     nr, target_is_cpus(&sampler->options.target) ? ", with -p" : "");
}

int cmd_record(int argc, char **argv)
{
	const char *path = "perf.data";
	struct sampler sampler = {};
	struct output_file output;
	struct writer writer;
	struct spool spool;
	bool quiet = false, goes_on;
	int option, status;

	while ((option = next_perf_option(argc, argv, options, help, LACKING)) != -1) {
		if (option == 'o')
			path = optarg;
		else if (option == 'q')
			quiet = true;
		else
			sampling_option(&sampler.options, option, argv);
	}
	if (optind == argc && target_is_command(&sampler.options.target))
		die("nothing to record: give a command, or -a, -C, -p or -t");

	open_output(&output, path);
	sampler_open(&sampler, argv + optind);
	start_recording(&spool, &writer, &sampler, &output, argv);
	path = output.path;

	do {
		goes_on = sampler_round(&sampler, -1, NULL);
	} while (goes_on && !writer.error);
	sampler_stop(&sampler);
	end_recording(&spool, &writer, &sampler);

	if (writer.error)
		note("cannot write more to %s: %s; it is valid, with the first %" PRIu64 " samples",
		     path, strerror(writer.error), writer.samples);
	else if (!quiet)
		note("wrote %" PRIu64 " samples to %s (%.1f MB)", writer.samples, path,
		     writer_size(&writer) / 1e6);
	note_losses(&sampler, writer.samples);
	advise_pause(&sampler);

	/* A full disk is no reason to end the user's job. */
	while (goes_on && sampler.workload.pid)
		goes_on = workload_wait(&sampler.workload, &sampler.options.target, NULL, 0, -1);
	status = sampler_finish(&sampler);
	output_file_close(&output);
	return writer.error ? EXIT_TROUBLE : status;
}
