// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "symbols/locate.h"
#include "symbols/parked.h"
#include "util/util.h"

/* Half of the mappings that Linux allows a process by default. malloc() needs some too. */
#define MAX_PARKED	32768

static unsigned int nr_parked;

void park_file(struct parked_file *parked, int fd, const struct stat *st)
{
	void *bytes;

	if (parked->bytes || nr_parked == MAX_PARKED)
		return;
	bytes = mmap(NULL, st->st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (bytes == MAP_FAILED)
		return;
	*parked = (struct parked_file){ bytes, st->st_size };
	nr_parked++;
}

/* The kernel reads the mapping, so a file that was cut short gives an error and no signal. */
static int copy_of(const struct parked_file *parked)
{
	int fd = memfd_create("parked", MFD_CLOEXEC);
	ssize_t size;

	for (size_t done = 0; fd >= 0 && done < parked->size; done += size) {
		size = write(fd, parked->bytes + done, parked->size - done);
		if (size <= 0) {
			close(fd);
			return -1;
		}
	}
	return fd;
}

int unpark_file(const struct parked_file *parked, const char *path, const struct stat *st,
		bool *is_copy)
{
	int fd = open_same_file(path, st);
	char *link;

	*is_copy = false;
	if (fd >= 0 || !parked->bytes)
		return fd;

	/* Only root may go this way. */
	link = xasprintf("/proc/self/map_files/%lx-%lx", (unsigned long)parked->bytes,
			 (unsigned long)parked->bytes + roundup(parked->size, getpagesize()));
	fd = open_same_file(link, st);
	free(link);
	*is_copy = fd < 0;
	return fd < 0 ? copy_of(parked) : fd;
}

void parked_file_free(struct parked_file *parked)
{
	if (parked->bytes) {
		munmap(parked->bytes, parked->size);
		nr_parked--;
	}
	*parked = (struct parked_file){};
}
