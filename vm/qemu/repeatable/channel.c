// SPDX-License-Identifier: GPL-2.0
/*
 * The guest's way to the launcher: files of the "synth" 9p driver. Unlike a
 * port, a file has nothing to say until it is read, and then says all of it.
 */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "qemu/queue.h"
#include "hw/9pfs/9p-synth.h"
#include "repeatable.h"

/* What has been read is kept, since the guest takes it for a file and may seek. */
struct source {
	int fd;			/* -1 at the end */
	GString *bytes;
};

static void fill(struct source *source, size_t size)
{
	GPollFD readable = { .fd = source->fd, .events = G_IO_IN };
	char piece[4096];

	while (source->fd >= 0 && source->bytes->len < size) {
		size_t missing = size - source->bytes->len;
		ssize_t got = read(source->fd, piece, MIN(sizeof(piece), missing));

		if (got > 0) {
			g_string_append_len(source->bytes, piece, got);
		} else if (!got) {
			source->fd = -1;
		} else if (errno == EAGAIN || errno == EINTR) {
			g_poll(&readable, 1, -1);
		} else {
			error_report("cannot read the guest's input: %s", strerror(errno));
			_exit(EXIT_FAILURE);
		}
	}
}

static ssize_t read_source(void *buffer, int size, off_t offset, void *opaque)
{
	struct source *source = opaque;

	fill(source, offset + size);
	if (offset >= source->bytes->len)
		return 0;
	size = MIN(size, source->bytes->len - offset);
	memcpy(buffer, source->bytes->str + offset, size);
	return size;
}

static void add_source(const char *name, int fd)
{
	struct source *source = g_new(struct source, 1);

	*source = (struct source){ fd, g_string_new(NULL) };
	qemu_v9fs_synth_add_file(NULL, 0444, name, read_source, NULL, source);
}

static ssize_t write_output(void *buffer, int size, off_t offset, void *opaque)
{
	/* This fails only if the launcher is gone. */
	if (qemu_write_full(GPOINTER_TO_INT(opaque), buffer, size) != size)
		_exit(EXIT_FAILURE);
	return size;
}

/* A byte at a time, since a request is cut wherever the guest's pages happen to end. */
static ssize_t read_random(void *buffer, int size, off_t offset, void *opaque)
{
	for (int i = 0; i < size; i++)
		((uint8_t *)buffer)[i] = g_rand_int(opaque);
	return size;
}

static ssize_t ignore_write(void *buffer, int size, off_t offset, void *opaque)
{
	return size;
}

void repeatable_open_channel(int job_fd, int input_fd, int output_fd, uint32_t seed)
{
	add_source("job", job_fd);
	add_source("input", input_fd);
	qemu_v9fs_synth_add_file(NULL, 0600, "output", NULL, write_output,
				 GINT_TO_POINTER(output_fd));
	qemu_v9fs_synth_add_file(NULL, 0666, "random", read_random, ignore_write,
				 g_rand_new_with_seed(seed));
}
