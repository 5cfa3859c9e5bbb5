// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "report/input.h"
#include "report/show.h"
#include "symbols/kept.h"
#include "unwind/replay.h"
#include "util/output_file.h"
#include "util/util.h"

static double parse_percent(const char *text)
{
	char *end;
	double percent = strtod(text, &end);

	if (end == text || (*end && strcmp(end, "%")) || !(percent >= 0 && percent <= 100))
		die("--percent-limit takes a number from 0 to 100, not '%s'", text);
	return percent;
}

/* Return: whether @option is one of those that filter. */
static bool filter_option(struct input_options *options, int option, const char *argument)
{
	struct choice *choice = &options->choice;

	if (option == OPTION_TIME)
		options->time = argument;
	else if (option == OPTION_PID)
		choice_add_numbers(&choice->pids, "--pid", argument);
	else if (option == OPTION_TID)
		choice_add_numbers(&choice->tids, "--tid", argument);
	else if (option == OPTION_CPU)
		choice_add_numbers(&choice->cpus, "--cpu", argument);
	else if (option == OPTION_COMMS)
		choice_add_names(&choice->commands, "--comms", argument);
	else if (option == 'd')
		choice_add_names(&choice->objects, "--dsos", argument);
	else if (option == 'S')
		choice_add_names(&choice->symbols, "--symbols", argument);
	else if (option == OPTION_EXCLUDE)
		choice_add_names(&choice->excluded, "--exclude", argument);
	else
		return false;
	return true;
}

/* Takes one of INPUT_OPTIONS, OPTION_COMMS or OPTION_CPU. */
void input_option(struct input_options *options, int option, const char *argument)
{
	switch (option) {
	case 'e':
		options->event = argument;
		break;
	case OPTION_INLINE:
	case OPTION_NO_INLINE:
		options->no_inline = option == OPTION_NO_INLINE;
		break;
	case OPTION_FULL_NAMES:
		options->full_names = true;
		break;
	case OPTION_NO_DEMANGLE:
		options->keep_mangled = true;
		break;
	case OPTION_SYMFS:
		options->symfs = argument;
		break;
	case OPTION_KALLSYMS:
		if (access(argument, R_OK))
			die("cannot read %s: %m", argument);
		options->kallsyms = argument;
		break;
	case OPTION_PERCENT_LIMIT:
		options->min_share = parse_percent(argument);
		break;
	case OPTION_FLAMEGRAPH:
		options->flamegraph = argument;
		break;
	case 'j':
		options->json = true;
		break;
	case OPTION_NO_IDLE:
		options->no_idle = true;
		break;
	case OPTION_PERCENTAGE:
		options->choice.relative = !strcmp(argument, "relative");
		if (!options->choice.relative && strcmp(argument, "absolute"))
			die("--percentage takes relative or absolute, not '%s'", argument);
		break;
	default:
		options->is_filtered |= filter_option(options, option, argument);
	}
}

/* "cycles" also picks "cycles:u", which is what an ordinary user's becomes. */
static bool is_chosen(const struct input *input, size_t event)
{
	const char *name = input->reader.events.list[event].name, *wanted = input->options->event;
	size_t len = wanted ? strlen(wanted) : 0;

	return !wanted || (!strncasecmp(name, wanted, len) && (!name[len] || name[len] == ':'));
}

/* perf adds an event that counts nothing, for the mappings to come through. */
bool input_shows(const struct input *input, size_t event)
{
	const struct events *events = &input->reader.events;
	const struct perf_event_attr *attr = &events->list[event].attr;
	bool is_dummy = attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;

	return is_chosen(input, event) &&
	       (!is_dummy || !event || input->options->event || input->reader.ours);
}

static void check_choice(const struct input *input)
{
	const struct events *events = &input->reader.events;
	char names[1024] = "";

	for (size_t i = 0; i < events->nr; i++) {
		size_t len = strlen(names);

		if (is_chosen(input, i))
			return;
		snprintf(names + len, sizeof(names) - len, i ? ", %s" : "%s", events->list[i].name);
	}
	die("%s has no event '%s', only %s", input->path, input->options->event, names);
}

static bool is_of_this_kernel(const struct features *features)
{
	const struct listed_file *files = (void *)features->files.data;
	struct build_id running = {};
	struct utsname uts;

	if (!features->release || uname(&uts) || strcmp(uts.release, features->release))
		return false;
	build_id_of_notes(KERNEL_NOTES, &running);
	for (size_t i = 0; i < buffer_count(&features->files, struct listed_file); i++) {
		if (!strcmp(files[i].path, KERNEL_NAME))
			return same_build_id(&files[i].build_id, &running);
	}
	return true;
}

static uint64_t nanoseconds(struct statx_timestamp time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void describe_origin(const struct input *input, struct origin *origin)
{
	struct statx st;

	origin->has_all_ids = input->reader.ours;
	origin->on_this_kernel = is_of_this_kernel(&input->reader.features);
	if (statx(input->fd, "", AT_EMPTY_PATH, STATX_TYPE | STATX_BTIME | STATX_MTIME, &st) ||
	    !S_ISREG(st.stx_mode))
		return;
	origin->ended = nanoseconds(st.stx_mtime);
	origin->began = st.stx_mask & STATX_BTIME ? nanoseconds(st.stx_btime) : origin->ended;
}

static void set_up_machine(struct input *input)
{
	const struct features *features = &input->reader.features;
	const struct listed_file *files = (void *)features->files.data;
	const size_t nr_files = buffer_count(&features->files, struct listed_file);
	const struct input_options *options = input->options;
	struct machine *machine = &input->profile.machine;

	machine->objects.symfs = options->symfs;
	machine->objects.frames.keep_mangled = options->keep_mangled;
	describe_origin(input, &machine->objects.origin);
	/* perf leaves kernel symbols out of its files, counting on the same kernel to be there. */
	if (!input->reader.ours && machine->objects.origin.on_this_kernel)
		machine->kernel.kallsyms = "/proc/kallsyms";
	if (options->kallsyms)
		machine->kernel.kallsyms = options->kallsyms;

	/* Ours have the list for perf's sake: a record with no build ID is of another file. */
	for (size_t i = 0; i < nr_files && !input->reader.ours; i++)
		machine_add_build_id(machine, files[i].path, &files[i].build_id);
	if (features->names.size)
		input->names_damaged = !kept_load(machine, features->names.data,
						  features->names.size);
}

/* Each sampled file stays open, and so does its debug file. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void require_field(const struct input *input, uint64_t field, const char *option,
			  const char *remedy)
{
	for (size_t i = 0; i < input->reader.events.nr; i++) {
		uint64_t fields = input->reader.events.list[i].attr.sample_type;

		if (input_shows(input, i) && !(fields & field))
			die("%s needs what the samples of %s lack; give perf record %s", option,
			    input->path, remedy);
	}
}

struct extent {
	const struct events *events;
	struct time_range time;
};

static void widen_extent(void *arg, const struct perf_event_header *record)
{
	struct extent *extent = arg;
	struct sample sample;

	if (record->type == PERF_RECORD_SAMPLE && events_decode(extent->events, record, &sample))
		widen_to_sample(&extent->time, &sample);
}

/* The header may lack these times, and has none for the start of a wait. So this reads it all. */
static struct time_range time_covered(struct input *input)
{
	struct extent extent = { .events = &input->reader.events };

	if (!input->reader.file_size)
		die("--time cannot take percentages of perf's stream from a pipe; save it first");
	reader_read(&input->reader, widen_extent, &extent, isatty(STDERR_FILENO));
	/* What came through a pipe is in the reader's own copy by now. */
	if (dup2(input->reader.fd, input->fd) < 0)
		die("cannot read %s again: %m", input->path);
	reader_free(&input->reader);
	if (!reader_open(&input->reader, input->fd))
		die("%s %s", input->path, input->reader.problem);
	return extent.time;
}

static struct filter make_filter(struct input *input, const char *time)
{
	const struct input_options *options = input->options;
	struct filter filter = { .choice = options->is_filtered ? &options->choice : NULL };

	if (options->choice.cpus.table)
		require_field(input, PERF_SAMPLE_CPU, "--cpu", "--sample-cpu");
	if (time) {
		require_field(input, PERF_SAMPLE_TIME, "--time", "-T");
		time_ranges_parse(&filter.times, time,
				  strchr(time, '%') ? time_covered(input) : (struct time_range){});
	}
	return filter;
}

/*
 * Dies if it is no recording. @time is its part of options->time. Set the profile's
 * switches before input_read().
 */
void input_open(struct input *input, const char *path, const struct input_options *options,
		const char *time)
{
	struct filter filter;

	*input = (struct input){ .path = path, .options = options };
	input->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	if (input->fd < 0)
		die("cannot open %s: %m; perf-counter record makes a recording", path);
	if (!reader_open(&input->reader, input->fd))
		die("%s %s", path, input->reader.problem);
	check_choice(input);
	output_file_protect(input->fd, "the recording");
	allow_many_files();
	filter = make_filter(input, time);

	profile_init(&input->profile, &input->reader.events);
	if (options->no_idle)
		profile_leave_out_idle(&input->profile);
	input->profile.filter = filter;
	input->profile.stack.with_inlined = !options->no_inline;
	input->profile.stack.is_foreign = input->reader.features.arch &&
					  strcmp(input->reader.features.arch, "x86_64");
	set_up_machine(input);
}

bool input_has_chains(const struct input *input)
{
	for (size_t i = 0; i < input->reader.events.nr; i++) {
		if (has_chains(&input->reader.events.list[i]))
			return true;
	}
	return false;
}

static bool is_unfinished(const struct input *input)
{
	for (size_t i = 0; i < input->reader.events.nr; i++) {
		if (input->reader.events.list[i].flags & EVENT_SPOOLED)
			return true;
	}
	return false;
}

static void add_finished(void *profile, const struct perf_event_header *record)
{
	profile_add(profile, record);
}

/* The profile's machine gets the records later, in order of time, so the replay has its own. */
static bool read_unfinished(struct input *input)
{
	const struct objects *objects = &input->profile.machine.objects;
	struct machine machine;
	struct replay replay;
	bool whole;

	machine_init(&machine);
	machine.objects.symfs = objects->symfs;
	machine.objects.origin = objects->origin;
	replay_start(&replay, &machine, add_finished, &input->profile);
	whole = reader_read(&input->reader, replay_add, &replay, isatty(STDERR_FILENO));
	replay_end(&replay);
	input->profile.malformed += replay.malformed;
	machine_free(&machine);
	return whole;
}

void input_read(struct input *input)
{
	struct profile *profile = &input->profile;

	profile->machine.objects.in_detail = profile->stack.with_inlined ||
					     profile->stack.with_lines;
	profile->machine.objects.explains_lines = profile->stack.with_lines;
	input->whole = is_unfinished(input) ? read_unfinished(input) :
		       reader_read(&input->reader, profile_add, profile, isatty(STDERR_FILENO));
	profile_flush(profile);
}

static void explain_left_out(const struct input *input)
{
	static const struct {
		uint64_t fields;
		const char *what;
	} parts[] = {
		{ PERF_SAMPLE_RAW, "the fields of tracepoints" },
		{ PERF_SAMPLE_BRANCH_STACK, "the last branches" },
		{ PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR, "the addresses of data" },
		{ PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT, "latencies" },
		{ PERF_SAMPLE_REGS_INTR, "registers" },
		{ PERF_SAMPLE_AUX, "a hardware trace" },
	};
	const struct profile *profile = &input->profile;
	uint64_t fields = profile->has_trace ? PERF_SAMPLE_AUX : 0;

	for (size_t i = 0; i < profile->events->nr; i++) {
		const struct event *event = &profile->events->list[i];
		/* With stack copies perf takes addresses, though nobody has asked for them. */
		uint64_t unasked = has_stack_copies(event) ? PERF_SAMPLE_ADDR : 0;

		if (input_shows(input, i) && !is_wall_clock(event))
			fields |= event->attr.sample_type & ~unasked;
	}
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (fields & parts[i].fields)
			note("%s also has %s, which only perf shows", input->path, parts[i].what);
	}
	if (profile->use_chains && (profile->has_deferred ||
				    (fields & PERF_SAMPLE_STACK_USER && profile->stack.is_foreign)))
		note("%s has callers in a form that only perf reads; they are left out",
		     input->path);
}

static void explain_emptiness(const struct input *input)
{
	const struct filter *filter = &input->profile.filter;

	if (filter->seen.end && filter->times.nr)
		note("no sample of %s passes the filters; its times are %s,%s", input->path,
		     seconds_of(filter->seen.start).text, seconds_of(filter->seen.end).text);
	else if (filter->seen.end || input->options->no_idle)
		note("no sample of %s passes the filters", input->path);
	else
		note("%s has no samples", input->path);
}

static void explain_events(const struct input *input)
{
	const struct profile *profile = &input->profile;
	uint64_t samples = 0, lost = 0;

	for (size_t i = 0; i < profile->events->nr; i++) {
		const struct event_profile *event = &profile->of_event[i];

		samples += event->samples;
		lost += event->lost;
		if (!input_shows(input, i))
			continue;
		if (event->flags & EVENT_MODELLED)
			note("%s in %s is emulated%s", event->name, input->path,
			     remark_on_emulation(event->flags));
		if (event->flags & EVENT_PARTIAL)
			note("%s in %s is incomplete: a part of the target could not be sampled",
			     event->name, input->path);
		if (event->flags & EVENT_PLAIN_SLEEPS && profile->with_wakers)
			note("%s was recorded through perf_events, which names no wakers",
			     input->path);
		if (event->shortened)
			note("%" PRIu64 " stacks in %s were too deep, and lack their middle",
			     event->shortened, input->path);
	}
	if (!samples)
		explain_emptiness(input);
	else if (input->options->choice.excluded.table && !profile->filter.has_excluded)
		note("--exclude names no function of the stacks in %s", input->path);
	if (lost)
		note("samples lost in recording: %" PRIu64 ", so shares may be off", lost);
	else if (profile->throttles)
		note("sampling was throttled %" PRIu64 " times, so shares may be off",
		     profile->throttles);
}

/* Says what the result lacks. Return: whether all of the recording could be read. */
bool input_explain(const struct input *input)
{
	const struct profile *profile = &input->profile;

	machine_explain(&profile->machine);
	machine_advise(&profile->machine, profile->use_chains && input_has_chains(input));
	explain_left_out(input);
	explain_events(input);
	if (profile->lost_records)
		note("records lost in recording: %" PRIu64 ", so names may be missing or wrong",
		     profile->lost_records);
	if (profile->malformed)
		note("%s has %" PRIu64 " damaged records, which are left out", input->path,
		     profile->malformed);
	if (input->names_damaged)
		note("the names in %s are damaged, so some may be missing", input->path);
	if (!input->whole)
		note("%s %s; the report is of what came before", input->path,
		     input->reader.problem);
	return input->whole && !profile->malformed && !input->names_damaged;
}

void input_close(struct input *input)
{
	profile_free(&input->profile);
	reader_free(&input->reader);
	close(input->fd);
}
