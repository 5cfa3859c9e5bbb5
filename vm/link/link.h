/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VM_LINK_H
#define VM_LINK_H

#include <stddef.h>

#include "protocol.h"

struct buffer {
	char *data;
	size_t start, end, capacity;
};

/* One end of a terminal's stream: a source is read, a sink is written. */
struct stream {
	int fd;			/* -1 when finished or unused */
	bool source;
	size_t in_flight;	/* source: sent, and not yet delivered */
	size_t max_write;	/* sink: what cannot block once poll() allows it */
	struct buffer pending;	/* sink: received, and not yet written */
	bool eof;		/* sink: close once @pending is written */
	int error;		/* the errno that made it lose data */
};

struct link {
	int fd;
	bool hung_up;
	bool mute, deaf;	/* the host's and the guest's end of a one-way link */
	struct buffer in, out;
	struct stream streams[NR_STREAMS];
	void (*receive)(const struct message *message);
};

void link_init(struct link *link, void (*receive)(const struct message *));
void link_connect(struct link *link, int fd);
void link_add_source(struct link *link, int stream, int fd);
void link_add_sink(struct link *link, int stream, int fd);
void link_send(struct link *link, enum message_type type, int arg, const void *data, size_t size);
void link_send_string(struct link *link, enum message_type type, const char *text);
void link_send_note(struct link *link, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
void link_write_job(struct link *link, int fd);
void link_read_job(struct link *link, int fd);
void link_flush(struct link *link);
bool link_step(struct link *link, int other_fd, int timeout_ms);
bool link_output_done(const struct link *link);

#endif /* VM_LINK_H */
