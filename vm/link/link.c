// SPDX-License-Identifier: GPL-2.0
/*
 * Messages, and the streams of a terminal, over one descriptor; both the host and the
 * guest run this code.
 *
 * A source may be only WINDOW bytes ahead of its sink. The link can therefore
 * always be read, and a stream that nobody drains holds up neither the other
 * streams nor a signal.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "link.h"

#define CHUNK		(64 * 1024)
#define WINDOW		(4 * CHUNK)
#define MESSAGE_ALIGN	8

static size_t buffer_size(const struct buffer *buffer)
{
	return buffer->end - buffer->start;
}

/* Return room for @size more bytes at the end. */
static char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (buffer->start && buffer->end + size > buffer->capacity) {
		memmove(buffer->data, buffer->data + buffer->start, buffer_size(buffer));
		buffer->end -= buffer->start;
		buffer->start = 0;
	}
	if (buffer->end + size > buffer->capacity) {
		buffer->capacity = 2 * (buffer->end + size);
		buffer->data = realloc(buffer->data, buffer->capacity);
		if (!buffer->data)
			err(EXIT_VM_FAILED, "cannot grow a buffer");
	}
	return buffer->data + buffer->end;
}

static void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	if (!size)
		return;
	memcpy(buffer_reserve(buffer, size), data, size);
	buffer->end += size;
}

static ssize_t buffer_write(struct buffer *buffer, int fd, size_t limit)
{
	ssize_t done = write(fd, buffer->data + buffer->start, MIN(buffer_size(buffer), limit));

	if (done > 0)
		buffer->start += done;
	return done;
}

static bool try_again(ssize_t result)
{
	return result < 0 && (errno == EAGAIN || errno == EINTR);
}

void link_init(struct link *link, void (*receive)(const struct message *))
{
	*link = (struct link){ .receive = receive };
	for (int i = 0; i < NR_STREAMS; i++)
		link->streams[i].fd = -1;
}

void link_connect(struct link *link, int fd)
{
	link->fd = fd;
	fcntl(fd, F_SETFL, O_NONBLOCK);
}

void link_add_source(struct link *link, int stream, int fd)
{
	link->streams[stream] = (struct stream){ .fd = fd, .source = true };
}

/* The host shares its descriptors with other programs, so they stay blocking. */
void link_add_sink(struct link *link, int stream, int fd)
{
	link->streams[stream] = (struct stream){
		.fd = fd,
		.max_write = fcntl(fd, F_GETFL) & O_NONBLOCK ? WINDOW : PIPE_BUF,
	};
}

void link_send(struct link *link, enum message_type type, int arg, const void *data, size_t size)
{
	static const char padding[MESSAGE_ALIGN];
	struct message header = { .type = type, .arg = arg, .size = size };

	if (link->mute)
		return;
	buffer_append(&link->out, &header, sizeof(header));
	buffer_append(&link->out, data, size);
	buffer_append(&link->out, padding, -size % MESSAGE_ALIGN);
}

void link_send_string(struct link *link, enum message_type type, const char *text)
{
	link_send(link, type, 0, text, strlen(text));
}

void link_send_note(struct link *link, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		err(EXIT_VM_FAILED, "cannot make a string");
	va_end(args);
	link_send_string(link, MSG_NOTE, text);
	free(text);
}

static void stream_close(struct stream *stream)
{
	if (stream->fd >= 0)
		close(stream->fd);
	stream->fd = -1;
}

static void source_read(struct link *link, int nr)
{
	struct stream *source = &link->streams[nr];
	static char data[CHUNK];
	ssize_t size = read(source->fd, data, sizeof(data));

	if (size > 0) {
		link_send(link, MSG_DATA, nr, data, size);
		source->in_flight += size;
	} else if (!try_again(size)) {
		/* EIO is how a terminal says that its other side has closed. */
		if (size < 0 && errno != EIO)
			source->error = errno;
		link_send(link, MSG_EOF, nr, NULL, 0);
		stream_close(source);
	}
}

static void sink_break(struct link *link, int nr)
{
	link_send(link, MSG_BROKEN, nr, NULL, 0);
	stream_close(&link->streams[nr]);
}

static void sink_write(struct link *link, int nr)
{
	struct stream *sink = &link->streams[nr];
	ssize_t size = buffer_write(&sink->pending, sink->fd, sink->max_write);
	uint32_t credit = size;

	if (size > 0) {
		link_send(link, MSG_CREDIT, nr, &credit, sizeof(credit));
	} else if (!try_again(size)) {
		if (errno != EPIPE)
			sink->error = errno;
		sink_break(link, nr);
	}
}

static struct pollfd stream_poll(const struct stream *stream)
{
	if (stream->source)
		return (struct pollfd){ stream->in_flight < WINDOW ? stream->fd : -1, POLLIN, 0 };
	return (struct pollfd){ stream->fd, buffer_size(&stream->pending) ? POLLOUT : 0, 0 };
}

static void stream_step(struct link *link, int nr, short revents)
{
	struct stream *stream = &link->streams[nr];

	if (!revents)
		return;
	if (stream->source)
		source_read(link, nr);
	else if (revents & POLLOUT)
		sink_write(link, nr);
	else
		sink_break(link, nr);
}

static void dispatch(struct link *link, const struct message *message)
{
	struct stream *stream = &link->streams[message->arg % NR_STREAMS];

	switch (message->type) {
	case MSG_DATA:
		if (stream->fd >= 0)
			buffer_append(&stream->pending, message->data, message->size);
		break;
	case MSG_EOF:
		stream->eof = true;
		break;
	case MSG_CREDIT:
		stream->in_flight -= *(const uint32_t *)message->data;
		break;
	case MSG_BROKEN:
		stream_close(stream);
		break;
	default:
		link->receive(message);
	}
}

/* Return false at the end of @fd. */
static bool link_read(struct link *link, int fd)
{
	struct buffer *in = &link->in;
	ssize_t size = read(fd, buffer_reserve(in, WINDOW), WINDOW);

	if (size <= 0)
		return try_again(size);
	in->end += size;

	while (buffer_size(in) >= sizeof(struct message)) {
		const struct message *message = (void *)(in->data + in->start);
		size_t whole = sizeof(*message) + roundup((size_t)message->size, MESSAGE_ALIGN);

		if (buffer_size(in) < whole)
			break;
		dispatch(link, message);
		in->start += whole;
	}
	return true;
}

/* On the host: put all that was sent so far into @fd, and send nothing more. */
void link_write_job(struct link *link, int fd)
{
	while (buffer_size(&link->out))
		if (buffer_write(&link->out, fd, WINDOW) < 0)
			err(EXIT_VM_FAILED, "cannot write the job");
	lseek(fd, 0, SEEK_SET);
	link->mute = true;
}

/* In the guest: receive what link_write_job() wrote, and nothing more. */
void link_read_job(struct link *link, int fd)
{
	link->deaf = true;
	/* To grow it later would take a time that depends on the job. */
	buffer_reserve(&link->out, WINDOW);
	link_flush(link);
	while (link_read(link, fd))
		;
}

static struct pollfd port_poll(const struct link *link)
{
	struct pollfd port = { .events = link->deaf ? 0 : POLLIN };

	if (buffer_size(&link->out))
		port.events |= POLLOUT;
	port.fd = link->hung_up || !port.events ? -1 : link->fd;
	return port;
}

/*
 * Wait until there is something to move, and move it. Return whether @other_fd
 * is readable.
 */
bool link_step(struct link *link, int other_fd, int timeout_ms)
{
	struct pollfd fds[NR_STREAMS + 2], *port = &fds[NR_STREAMS], *other = port + 1;

	for (int i = 0; i < NR_STREAMS; i++)
		fds[i] = stream_poll(&link->streams[i]);
	*port = port_poll(link);
	*other = (struct pollfd){ other_fd, POLLIN, 0 };

	if (poll(fds, NR_STREAMS + 2, timeout_ms) < 0 && errno != EINTR)
		err(EXIT_VM_FAILED, "poll");

	for (int i = 0; i < NR_STREAMS; i++)
		stream_step(link, i, fds[i].revents);
	if (port->revents & POLLOUT)
		buffer_write(&link->out, link->fd, WINDOW);
	if (port->revents & ~POLLOUT)
		link->hung_up = !link_read(link, link->fd);

	for (struct stream *sink = link->streams; sink < link->streams + NR_STREAMS; sink++)
		if ((sink->eof || (link->hung_up && !sink->source)) && !buffer_size(&sink->pending))
			stream_close(sink);
	return other->revents;
}

/* Wait until all that was sent has left. */
void link_flush(struct link *link)
{
	while (buffer_size(&link->out) && !link->hung_up)
		link_step(link, -1, -1);
}

/* Whether this end has finished with standard output and standard error. */
bool link_output_done(const struct link *link)
{
	return link->streams[STDOUT_FILENO].fd < 0 && link->streams[STDERR_FILENO].fd < 0;
}
