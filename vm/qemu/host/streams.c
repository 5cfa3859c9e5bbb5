// SPDX-License-Identifier: GPL-2.0
/*
 * The launcher's streams, and FIFOs. Each read or write of the guest's is one of ours,
 * so nothing is read ahead and nothing is held back.
 *
 * A stream is shared with other programs, and must stay blocking. So we ask first
 * whether it is ready. A guest that has to wait gets an interrupt for each later change.
 * A repeatable guest stands still instead, and its reads are filled to the end.
 */
#include "qemu/osdep.h"
#include <poll.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include "qemu/error-report.h"
#include "qemu/main-loop.h"
#include "hw/irq.h"
#include "repeatable/repeatable.h"
#include "host.h"

static int32_t streams[VMHOST_NR_STREAMS];
static int watched;		/* an epoll descriptor */
static uint32_t news;
static qemu_irq interrupt;

static void gather_news(void *unused)
{
	struct epoll_event events[VMHOST_QUEUES];
	int count = epoll_wait(watched, events, ARRAY_SIZE(events), 0);

	for (int i = 0; i < count; i++)
		news |= 1U << VMHOST_QUEUE(events[i].data.fd);
	if (count > 0)
		qemu_irq_pulse(interrupt);
}

uint32_t host_take_news(void)
{
	uint32_t taken = news;

	news = 0;
	return taken;
}

void host_start_streams(const struct host_settings *settings, qemu_irq irq)
{
	memcpy(streams, settings->streams, sizeof(streams));
	interrupt = irq;
	watched = epoll_create1(0);
	qemu_set_fd_handler(watched, gather_news, NULL, NULL);
}

/* It fails for a file that is always ready. */
static void watch(struct handle *file, uint32_t events)
{
	struct epoll_event event = {
		.events = file->watched | events | EPOLLET, .data.fd = file->fd,
	};

	if (event.events == file->watched)
		return;
	epoll_ctl(watched, file->watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, file->fd, &event);
	file->watched = event.events;
}

/* To close it is not enough while a copy is open. */
void host_stop_watching(struct handle *file)
{
	if (file->watched)
		epoll_ctl(watched, EPOLL_CTL_DEL, file->fd, NULL);
}

static int ready_for(const struct handle *file, short events, int timeout)
{
	struct pollfd ready = { .fd = file->fd, .events = events };

	while (poll(&ready, 1, timeout) < 0 && errno == EINTR)
		;
	return ready.revents;
}

/* A FIFO that we opened does not block, and so is simply tried. */
static bool is_ready(const struct handle *file, short events)
{
	return !file->is_stream || ready_for(file, events, repeatable_clock ? -1 : 0);
}

/* A repeatable guest takes its input for a file, in which it may seek. */
int64_t host_take_stream(struct call *call)
{
	uint32_t which = call->request.other;
	struct vmhost_id id = { .inode = which + 1, .writable = true };
	struct handle *stream;

	if (which >= VMHOST_NR_STREAMS || streams[which] < 0)
		return -ENOENT;
	stream = host_add_handle(streams[which], &id, 0);
	streams[which] = -1;
	stream->is_stream = true;
	if (which == VMHOST_INPUT && repeatable_clock)
		stream->kept = g_byte_array_new();
	host_describe_stream(stream, &call->request);
	return stream->fd;
}

int64_t host_copy_stream(const struct handle *stream)
{
	int fd = dup(stream->fd);
	struct handle *copy;

	if (fd < 0)
		return -errno;
	copy = host_add_handle(fd, &stream->id, 0);
	copy->is_stream = true;
	copy->kept = stream->kept;
	return fd;
}

int64_t host_poll(struct call *call)
{
	short events = call->request.flags;

	if (repeatable_clock)
		return events;
	watch(call->handle, events);
	return ready_for(call->handle, events, 0);
}

int64_t host_available(struct call *call)
{
	int bytes = 0;

	if (!repeatable_clock)
		ioctl(call->handle->fd, FIONREAD, &bytes);
	return bytes;
}

/* An empty FIFO is at its end if it has no writer, and tee() can tell without reading. */
int64_t host_has_writer(struct call *call)
{
	int scratch[2];
	bool found;

	if (pipe(scratch))
		return -errno;
	found = tee(call->handle->fd, scratch[1], 1, SPLICE_F_NONBLOCK) ||
		ready_for(call->handle, POLLIN, 0);
	close(scratch[0]);
	close(scratch[1]);
	return found;
}

static ssize_t receive(struct handle *file, void *data, size_t size)
{
	size_t done = 0;

	do {
		ssize_t more = is_ready(file, POLLIN) ?
			       or_errno(read(file->fd, data + done, size - done)) : -EAGAIN;

		if (more > 0)
			done += more;
		else if (more != -EAGAIN || !repeatable_clock)
			return done ?: more;
	} while (repeatable_clock && done < size);
	return done;
}

int64_t host_receive(struct call *call)
{
	ssize_t done = receive(call->handle, call->data, call->request.data.size);

	if (done == -EAGAIN)
		watch(call->handle, POLLIN);
	return done;
}

int64_t host_read_kept(struct call *call)
{
	uint64_t offset = call->request.offset, size = call->request.data.size;
	GByteArray *kept = call->handle->kept;

	while (kept->len < offset + size) {
		size_t wanted = MIN(offset + size - kept->len, size);
		ssize_t got = receive(call->handle, call->data, wanted);

		if (got < 0 || got > G_MAXUINT - kept->len)
			return got < 0 ? got : -EFBIG;
		g_byte_array_append(kept, (uint8_t *)call->data, got);
		if (got < wanted)
			break;
	}
	size = offset < kept->len ? MIN(size, kept->len - offset) : 0;
	memcpy(call->data, kept->data + offset, size);
	return size;
}

/* How much a stream that is ready is sure to take without waiting */
static size_t most_at_once(const struct handle *file)
{
	struct stat st;

	if (!file->is_stream || repeatable_clock || (!fstat(file->fd, &st) && S_ISREG(st.st_mode)))
		return VMHOST_MAX_DATA;
	return PIPE_BUF;
}

int64_t host_send(struct call *call)
{
	struct handle *file = call->handle;
	size_t size = call->request.data.size, most = most_at_once(file), done = 0;

	while (done < size) {
		size_t piece = MIN(size - done, most);
		ssize_t more = is_ready(file, POLLOUT) ?
			       or_errno(write(file->fd, call->data + done, piece)) : -EAGAIN;

		if (more == -EAGAIN && repeatable_clock)
			continue;
		if (more == -EAGAIN)
			watch(file, POLLOUT);
		if (more <= 0)
			return done ?: more;
		done += more;
	}
	return done;
}
