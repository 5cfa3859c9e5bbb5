// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gate/guest.h"
#include "gate/printout.h"
#include "util/util.h"

#define ESCAPE		'\033'

/* The line that is being printed on one descriptor */
struct stream {
	struct buffer text;
	int64_t time_ns;	/* of its latest text */
	bool is_in_escape;
};

struct process {
	uint32_t number;
	struct stream streams[2];
	struct reading readings[NR_HARNESSES];
};

static void give_line(struct process *process, const struct line *line, struct buffer *findings)
{
	for (size_t i = 0; i < NR_HARNESSES; i++) {
		struct reading *reading = &process->readings[i];
		size_t known = reading->results.size;
		struct finding finding = { .harness = harnesses[i], .process = process->number };

		harnesses[i]->read(reading, line);
		for (; known < reading->results.size; known += sizeof(finding.timed)) {
			finding.timed = *(struct timed *)(reading->results.data + known);
			buffer_add(findings, &finding, sizeof(finding));
		}
	}
}

static void end_line(struct process *process, struct stream *stream, struct buffer *findings)
{
	struct buffer words = {};
	char *copy, *rest;

	buffer_add_zeros(&stream->text, 1);
	copy = xstrdup(stream->text.data);
	for (char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
		guest_add_word(&words, word);
	guest_add_word(&words, NULL);
	if (*(char **)words.data)
		give_line(process, &(struct line){
			stream->text.data, (char **)words.data, buffer_count(&words, char *) - 1,
			stream->time_ns,
		}, findings);
	stream->text.size = 0;
	buffer_free(&words);
	free(copy);
}

/* A terminal's escape sequences end with a letter. Other control characters become spaces. */
static void add_printed(struct process *process, const struct printed *printed,
			struct buffer *findings)
{
	struct stream *stream = &process->streams[printed->fd == STDERR_FILENO];

	for (size_t i = 0; i < printed->size; i++) {
		unsigned char byte = printed->bytes[i];

		if (byte == '\n' || byte == '\r') {
			stream->is_in_escape = false;
			end_line(process, stream, findings);
		} else if (stream->is_in_escape || byte == ESCAPE) {
			stream->is_in_escape = !isalpha(byte);
		} else {
			*(char *)buffer_grow(&stream->text, 1) = iscntrl(byte) ? ' ' : byte;
			stream->time_ns = printed->time_ns;
		}
	}
}

static void free_process(void *data)
{
	struct process *process = data;

	for (size_t i = 0; i < ARRAY_SIZE(process->streams); i++)
		buffer_free(&process->streams[i].text);
	for (size_t i = 0; i < NR_HARNESSES; i++) {
		buffer_free(&process->readings[i].results);
		buffer_free(&process->readings[i].columns);
		hash_free(&process->readings[i].ends, NULL);
	}
	free(process);
}

struct buffer printout_read(const struct totals *totals, struct strings *strings)
{
	const struct printed *printed;
	struct buffer findings = {};
	struct hash processes = {};

	totals_for_each(printed, &totals->printed) {
		struct process *process = hash_find(&processes, printed->process, 0);

		if (!process) {
			process = xcalloc(1, sizeof(*process));
			process->number = printed->process;
			for (size_t i = 0; i < NR_HARNESSES; i++)
				process->readings[i].strings = strings;
			hash_insert(&processes, printed->process, 0, process);
		}
		add_printed(process, printed, &findings);
	}
	hash_free(&processes, free_process);
	return findings;
}
