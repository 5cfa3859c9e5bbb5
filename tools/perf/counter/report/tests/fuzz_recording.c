// SPDX-License-Identifier: GPL-2.0
/* For libFuzzer: reads its input as a recording, and prints that in every form. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "perf_data/reader.h"
#include "report/change_print.h"
#include "report/firefox.h"
#include "report/flame.h"
#include "report/table.h"
#include "symbols/kept.h"
#include "unwind/replay.h"
#include "util/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void print_event(FILE *out, const struct event_profile *event, size_t variant)
{
	static const char *const sorts[] = {
		"comm,state,dso,sym,call", "thread,waker", "sym", "dso,srcline",
	};
	struct view view = { .callers = true, .children = variant & 4 };
	uint64_t samples = 0;
	struct changes changes;
	struct table table;

	view_set_columns(&view, sorts[variant % 4]);
	table_build(&table, event, &view);
	for (size_t i = 0; i < table.nr_rows; i++)
		samples += table.rows[i]->samples;
	if (samples != event->samples)
		abort();

	table_print_text(out, &table);
	put_json_line(out, table_to_json(&table));
	table_print_csv(out, &table, ",");
	table_free(&table);
	flame_print_folded(out, event, variant & 1);
	flame_print_svg(out, event, variant & 1);

	changes_build(&changes, event, event, variant & 1);
	if (changes.nr && distance(changes.list[0]->total))
		abort();
	changes_print_text(out, &changes, 0, false);
	changes_print_svg(out, &changes);
	changes_free(&changes);
}

static void check_record(void *arg __attribute__((__unused__)),
			 const struct perf_event_header *record)
{
	if (record->size < sizeof(*record))
		abort();
}

static void unwind_stacks(int fd)
{
	struct machine machine;
	struct replay replay;
	struct reader reader;

	machine_init(&machine);
	machine.objects.symfs = "/dev/null";
	replay_start(&replay, &machine, check_record, NULL);
	if (reader_open(&reader, fd) && reader.events.list->flags & EVENT_SPOOLED)
		reader_read(&reader, replay_add, &replay, false);
	reader_free(&reader);
	replay_end(&replay);
	machine_free(&machine);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *out;
	int fd = memfd_create("recording", 0);
	struct profile profile;
	struct reader reader;

	out = out ?: fopen("/dev/null", "w");
	if (!out || write(fd, data, size) != (ssize_t)size)
		abort();

	if (reader_open(&reader, fd)) {
		profile_init(&profile, &reader.events);
		profile.use_chains = true;
		profile.stack.with_lines = size & 8;
		profile.stack.with_inlined = true;
		profile.with_timeline = true;
		profile.with_wakers = true;
		profile.whole_waits = size & 16;
		profile.without_idle = size & 32;
		/* No path that the input names can be opened below this. */
		profile.machine.objects.symfs = "/dev/null";
		kept_load(&profile.machine, reader.features.names.data, reader.features.names.size);
		reader_read(&reader, profile_add, &profile, false);
		profile_flush(&profile);
		for (size_t i = 0; i < reader.events.nr; i++) {
			print_event(out, &profile.of_event[i], size / 8 + i);
			if (profile.of_event[i].samples)
				firefox_print(out, &profile, i);
		}
		profile_free(&profile);
	}
	reader_free(&reader);
	unwind_stacks(fd);
	close(fd);
	return 0;
}
