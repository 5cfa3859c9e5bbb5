// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <internal/stand_in.h>

#include "count/metrics.h"
#include "count/output.h"
#include "util/json.h"
#include "util/quote.h"
#include "util/util.h"

#define NUMBER_BYTES	48
#define COUNT_COLUMNS	18
#define NAME_COLUMNS	26
#define CGROUP_COLUMNS	16
#define METRIC_COLUMNS	30

/* One line, with the numbers as CSV has them. What does not apply is empty. */
struct row {
	const struct perf_counter_event	*event;
	const struct sheet		*sheet;
	const struct result		*result;
	struct metric			metric;
	const char			*unit;
	const char			*cgroup;	/* NULL without that column */
	char				time[NUMBER_BYTES];
	char				cpus[NUMBER_BYTES];
	char				count[NUMBER_BYTES];
	char				spread[NUMBER_BYTES];
	char				running[NUMBER_BYTES];
	char				share[NUMBER_BYTES];
	char				ratio[NUMBER_BYTES];
	char				calls[NUMBER_BYTES];
};

#define format(field, ...)	snprintf(field, sizeof(field), __VA_ARGS__)

static bool is_table(const struct output *output)
{
	return !output->json && !output->separator;
}

static bool took_turns(const struct result *result)
{
	return result->running < result->enabled;
}

/* Only a person will see the remark that a count is partial. */
static bool has_count(const struct output *output, const struct result *result)
{
	return result->outcome == COUNTED || (result->outcome == PARTIAL && is_table(output));
}

static bool is_modelled(const struct output *output, const struct row *row)
{
	return row->event->flags & PERF_COUNTER_MODELLED && has_count(output, row->result);
}

static void fill_row(struct row *row, const struct output *output)
{
	const struct result *result = row->result;
	double share = 100, scale;

	row->unit = perf_counter_event_unit(row->event, &scale);
	if (is_clock(row->event) || is_tool_event(row->event))
		row->unit = is_clock(row->event) ? "msec" : "ns";
	if (!has_count(output, result))
		strcpy(row->count,
		       result->outcome == NOT_SUPPORTED ? "<not supported>" : "<not counted>");
	else if (is_clock(row->event))
		format(row->count, "%.*Lf", output->json ? 6 : 2,
		       result->count.mean / NSEC_PER_MSEC);
	else if (scale != 1)
		format(row->count, "%.*Lf", output->json ? 6 : 2, result->count.mean * scale);
	else
		format(row->count, "%.0Lf", result->count.mean);

	/* Only an exact count may show as 100.00. */
	if (took_turns(result))
		share = fmin(100.0 * result->running / result->enabled, 99.99);
	else if (result->outcome == ERROR_STATE)
		share = 0;
	format(row->share, "%.2f", share);
	format(row->running, "%.0Lf", (long double)result->running / result->count.nr);
	if (output->repeated)
		format(row->spread, "%.2f", series_spread(&result->count));
	if (row->metric.unit)
		format(row->ratio, "%.*f", row->metric.decimals, row->metric.value);
	if (row->sheet->label && split_adds_cpus(output->results->split))
		format(row->cpus, "%u", result->counters);
	if (row->sheet->region)
		format(row->calls, "%.0Lf", row->sheet->calls.mean);
}

static void put_field(const struct output *output, const char *text)
{
	put_csv(output->file, text, output->separator);
	fputs(output->separator, output->file);
}

static void put_csv_row(const struct output *output, const struct row *row)
{
	char text[NUMBER_BYTES + 4];

	if (row->time[0])
		put_field(output, row->time);
	if (row->sheet->label)
		put_field(output, row->sheet->label);
	if (row->cpus[0])
		put_field(output, row->cpus);
	put_field(output, row->count);
	put_field(output, row->unit);
	put_field(output, row->event->name);
	if (row->cgroup)
		put_field(output, row->cgroup);
	if (row->spread[0]) {
		format(text, "%s%%", row->spread);
		put_field(output, text);
	}
	put_field(output, row->running);
	put_field(output, row->share);
	put_field(output, row->ratio);
	format(text, "%s%s%s", row->metric.unit ?: "",
	       row->metric.unit && is_modelled(output, row) ? " " : "",
	       is_modelled(output, row) ? "(modelled)" : "");
	put_csv(output->file, text, output->separator);
	if (output->results->nr_regions) {
		fputs(output->separator, output->file);
		put_field(output, row->sheet->region ?: "");
		fputs(row->calls, output->file);
	}
	fputc('\n', output->file);
}

/* As rounded for CSV. NULL, which json_pack() leaves out, if it is empty. */
static json_t *json_number(const char *text)
{
	return *text ? json_real(strtod(text, NULL)) : NULL;
}

/* perf has called the number of CPUs by two names. */
static void add_part(json_t *json, const struct output *output, const struct row *row)
{
	enum split split = output->results->split;
	const char *label = row->sheet->label;

	json_object_set_new(json, split_key(split),
			    json_text(split == SPLIT_CPU ? label + strlen("CPU") : label));
	if (split_adds_cpus(split)) {
		json_object_set_new(json, "aggregate-number", json_integer(row->result->counters));
		json_object_set_new(json, "counters", json_integer(row->result->counters));
	}
}

static void put_json_row(const struct output *output, const struct row *row)
{
	json_t *json = allocated(json_pack("{so*}", "interval", json_number(row->time)));
	const struct sheet *sheet = row->sheet;
	json_t *rest;

	if (sheet->label)
		add_part(json, output, row);
	rest = json_pack("{ss, so, so, so*, so*, sI, so, so, ss, so*, so*, so*, so*, so*}",
			 "counter-value", row->count,
			 "unit", json_text(row->unit),
			 "event", json_text(row->event->name),
			 "cgroup", json_text(row->cgroup),
			 "variance", json_number(row->spread),
			 "event-runtime", (json_int_t)atoll(row->running),
			 "pcnt-running", json_number(row->share),
			 "metric-value", json_number(row->ratio) ?: json_real(0),
			 "metric-unit", row->metric.unit ?: "",
			 "modelled", json_if(row->event->flags & PERF_COUNTER_MODELLED),
			 "simulated", json_if(row->event->flags & PERF_COUNTER_SIMULATED),
			 "error-state", json_if(row->result->outcome == ERROR_STATE),
			 "region", json_text(sheet->region),
			 "calls", sheet->region ? json_integer(atoll(row->calls)) : NULL);
	if (json_object_update_new(json, allocated(rest)))
		allocated(NULL);
	put_json_line(output->file, json);
}

/* With commas between the thousands, flush right. */
static void put_count(const struct output *output, const char *number)
{
	int digits = output->plain_numbers ? 0 : strspn(number, "0123456789");
	FILE *out = output->file;
	int width = strlen(number) + (digits - 1) / 3;

	fprintf(out, "%*s", MAX(COUNT_COLUMNS - width, 0), "");
	while (digits--) {
		fputc(*number++, out);
		if (digits && !(digits % 3))
			fputc(',', out);
	}
	fputs(number, out);
}

static int label_columns(enum split split)
{
	return split == SPLIT_THREAD ? 24 : split == SPLIT_CORE ? 12 : 7;
}

static void put_table_row(const struct output *output, const struct row *row)
{
	char metric[2 * NUMBER_BYTES] = "", remarks[4 * NUMBER_BYTES], *end = remarks;
	FILE *out = output->file;
	int width, room;

	if (row->metric.unit)
		format(metric, "# %8s%s %s", row->ratio, row->metric.percent ? "%" : " ",
		       row->metric.unit);
	*end = '\0';
	if (row->spread[0] && row->result->outcome == COUNTED)
		end += sprintf(end, " ( +- %5s%% )", row->spread);
	if (row->result->outcome == ERROR_STATE)
		end = stpcpy(end, " (error state)");
	else if (took_turns(row->result))
		end += sprintf(end, " (%s%%)", row->share);
	if (row->result->outcome == PARTIAL)
		end = stpcpy(end, " (partial)");
	if (is_modelled(output, row))
		sprintf(end, " (%s)", libpc_emulation_word(row->event->flags));

	if (row->time[0])
		fprintf(out, "%16s ", row->time);
	if (row->sheet->label) {
		width = put_text(out, row->sheet->label);
		fprintf(out, "%*s", MAX(label_columns(output->results->split) - width, 1), "");
	}
	if (row->cpus[0])
		fprintf(out, "%4s ", row->cpus);
	put_count(output, row->count);
	fprintf(out, " %-4s ", row->unit);
	room = NAME_COLUMNS - put_text(out, row->event->name);
	if (row->cgroup && *row->cgroup) {
		fprintf(out, "%*s ", MAX(room, 0), "");
		room = CGROUP_COLUMNS - put_text(out, row->cgroup);
	} else if (row->cgroup) {
		room += 1 + CGROUP_COLUMNS;
	}
	if (metric[0] || remarks[0])
		fprintf(out, "%*s %-*s%s", MAX(room, 0), "", remarks[0] ? METRIC_COLUMNS : 0,
			metric, remarks);
	fputc('\n', out);
}

static bool is_shown(const struct output *output, const struct row *row)
{
	const struct result *result = row->result;

	if (!row->sheet->was_online || (!result->counters && result->outcome != NOT_SUPPORTED))
		return false;
	return !output->hides_zeros || result->count.mean || result->outcome > PARTIAL;
}

static const char *cgroup_cell(const struct event_list *events, size_t event)
{
	if (events->cgroups[event])
		return events->cgroups[event]->name;
	return events->has_cgroups ? "" : NULL;
}

static void put_rows(const struct output *output, const struct sheet *sheets, size_t nr_sheets,
		     const char *time, double elapsed_ns)
{
	const struct event_list *events = output->results->events;

	for (size_t event = 0; event < events->nr; event++) {
		for (const struct sheet *sheet = sheets; sheet < sheets + nr_sheets; sheet++) {
			struct row row = {
				.event = &events->at[event],
				.cgroup = cgroup_cell(events, event),
				.sheet = sheet,
				.result = &sheet->results[event],
			};

			if (!is_shown(output, &row))
				continue;
			row.metric = metric_of(events, output->topdown, sheet, event, elapsed_ns);
			format(row.time, "%s", time);
			fill_row(&row, output);

			if (output->json)
				put_json_row(output, &row);
			else if (output->separator)
				put_csv_row(output, &row);
			else
				put_table_row(output, &row);
		}
	}
}

static void put_regions(const struct output *output)
{
	for (size_t i = 0; i < output->results->nr_regions; i++) {
		const struct sheet *sheet = &output->results->regions[i];

		if (is_table(output)) {
			fputs("\n Region '", output->file);
			put_text(output->file, sheet->region);
			fprintf(output->file, "', %.0Lf call%s:\n", sheet->calls.mean,
				sheet->calls.mean == 1 ? "" : "s");
		}
		put_rows(output, sheet, 1, "", 0);
	}
}

static void put_seconds(const struct output *output, const struct series *series, const char *what)
{
	if (!series->nr)
		return;
	fprintf(output->file, "%*.9Lf seconds %s", COUNT_COLUMNS, series->mean / NSEC_PER_SEC,
		what);
	if (output->repeated)
		fprintf(output->file, "%*s ( +- %5.2f%% )",
			NAME_COLUMNS + METRIC_COLUMNS - 2 - (int)strlen(what), "",
			series_spread(series));
	fputc('\n', output->file);
}

void output_totals(struct output *output, const struct times *times)
{
	FILE *out = output->file;

	if (is_table(output)) {
		fputs("\n Performance counter stats for ", out);
		put_text(out, output->subject);
		if (output->repeated)
			fprintf(out, " (%lu runs)", times->elapsed.nr);
		fputs(":\n\n", out);
	}
	put_rows(output, output->results->sheets, output->results->nr_sheets,
		 output->marks_summary && output->separator ? "summary" : "", times->elapsed.mean);
	put_regions(output);
	if (is_table(output)) {
		fputc('\n', out);
		put_seconds(output, &times->elapsed, "time elapsed");
		put_seconds(output, &times->user, "user");
		put_seconds(output, &times->system, "sys");
		fputc('\n', out);
	}
	fflush(out);
}

static void put_heading(const struct output *output)
{
	enum split split = output->results->split;

	fprintf(output->file, "#%15s ", "time");
	if (split != SPLIT_NONE)
		fprintf(output->file, "%-*s%s", label_columns(split),
			split == SPLIT_CPU ? "CPU" : split_key(split),
			split_adds_cpus(split) ? "cpus " : "");
	fprintf(output->file, "%*s unit events\n", COUNT_COLUMNS, "counts");
}

void output_interval(struct output *output, uint64_t end_ns, uint64_t length_ns)
{
	char time[NUMBER_BYTES];

	if (is_table(output) && !output->started)
		put_heading(output);
	output->started = true;
	format(time, "%llu.%09llu", end_ns / NSEC_PER_SEC, end_ns % NSEC_PER_SEC);
	put_rows(output, output->results->sheets, output->results->nr_sheets, time, length_ns);
	fflush(output->file);
}
