// SPDX-License-Identifier: GPL-2.0
/* Get what the command has written to the host, above all from the temporary directories. */
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "init.h"

void save_piece(struct link *link, enum message_type type, int fd, off_t offset, size_t size)
{
	static struct scratch_piece *piece;
	ssize_t got;

	piece = piece ?: malloc(sizeof(*piece) + PIECE_SIZE);
	got = piece ? pread(fd, piece->data, size, offset) : -1;
	if (got < 0)
		die("cannot read a temporary file");
	piece->offset = offset;
	link_send(link, type, 0, piece, sizeof(*piece) + got);
	link_flush(link);
}

/* Holes stay holes: a sparse file can be far larger than the guest's memory. */
static void send_contents(struct link *link, int fd)
{
	off_t at = 0, end;

	while ((at = lseek(fd, at, SEEK_DATA)) >= 0 && (end = lseek(fd, at, SEEK_HOLE)) > at) {
		end = MIN(end, at + PIECE_SIZE);
		save_piece(link, MSG_FILE_PIECE, fd, at, end - at);
		at = end;
	}
}

static void send_header(struct link *link, const char *path, const struct stat *st,
			const char *target)
{
	size_t size = sizeof(struct scratch_file) + strlen(path) + strlen(target) + 2;
	struct scratch_file *file = malloc(size);

	if (!file)
		die("cannot send %s", path);
	*file = (struct scratch_file){
		.size = st->st_size,
		.mtime_sec = st->st_mtim.tv_sec,
		.mtime_nsec = st->st_mtim.tv_nsec,
		.mode = st->st_mode,
	};
	sprintf(file->names, "%s%c%s", path, '\0', target);
	link_send(link, MSG_FILE, 0, file, size);
	free(file);
}

/* Sockets, FIFOs, and the devices by which an overlay marks a removal, stay behind. */
static void send_entry(struct link *link, const char *path, const FTSENT *entry)
{
	char target[PATH_MAX] = "";
	int fd;

	switch (entry->fts_info) {
	case FTS_D:
		send_header(link, path, entry->fts_statp, "");
		break;
	case FTS_SL:
		if (readlink(entry->fts_accpath, target, sizeof(target) - 1) > 0)
			send_header(link, path, entry->fts_statp, target);
		break;
	case FTS_F:
		fd = open(entry->fts_accpath, O_RDONLY | O_CLOEXEC);
		/* After a timeout the command still runs, and may have removed it. */
		if (fd < 0 && errno == ENOENT)
			break;
		if (fd < 0)
			die("cannot read %s", path);
		send_header(link, path, entry->fts_statp, "");
		send_contents(link, fd);
		link_send(link, MSG_FILE_END, 0, NULL, 0);
		close(fd);
		break;
	}
}

/* @layer is the directory in which the overlay on @dir keeps its changes. */
static void send_layer(struct link *link, const char *dir, int layer, bool only_tell)
{
	FTS *tree = fchdir(layer) ? NULL : fts_open((char *[]){ ".", NULL }, FTS_PHYSICAL, NULL);
	FTSENT *entry;
	char *path;
	int told = 0;

	if (!tree)
		die("cannot list what was written to %s", dir);
	while ((entry = fts_read(tree))) {
		if (asprintf(&path, "%s%s", dir, entry->fts_path + 1) < 0)
			die("cannot list what was written to %s", dir);
		if (!strcmp(path, JAVA_PID_FILES))
			fts_set(tree, entry, FTS_SKIP);
		else if (!only_tell && entry->fts_level > FTS_ROOTLEVEL)
			send_entry(link, path, entry);
		else if (entry->fts_info == FTS_F && !told++)
			link_send_note(link, false, "the gate keeps no temporary file, such as %s",
				       path);
		free(path);
	}
	fts_close(tree);
}

static bool shared_memory_holds_data(void)
{
	struct statvfs usage;

	return !statvfs("/dev/shm", &usage) && usage.f_bfree < usage.f_blocks;
}

/* Get all that has been written to the host, or tell the user. */
void save_files(const struct job *job, struct link *link)
{
	sync();
	if (job->cwd_fd >= 0 && syncfs(job->cwd_fd))
		link_send_note(link, true, "cannot write the files in %s on the host: %m",
			       job->cwd);
	if (!job->settings.discard_scratch) {
		/* The gate's next run would choose the same random names, and find them taken. */
		for (size_t i = 0; i < job->scratch.count; i++)
			send_layer(link, job->scratch.items[i], job->scratch_layers[i],
				   job->settings.totals);
		if (shared_memory_holds_data())
			link_send_note(link, false,
				       "/dev/shm is the guest's own, and its files are discarded");
	}
	link_send(link, MSG_SAVED, 0, NULL, 0);
}
