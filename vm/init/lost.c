// SPDX-License-Identifier: GPL-2.0
/* Tell of the files that the command has left in the guest's memory, which go with it. */
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statfs.h>
#include <unistd.h>
#include <linux/magic.h>

#include "init.h"

/* @layer is the directory in which the overlay on @dir keeps its changes. */
static void tell_of_first_file(struct link *link, const char *dir, int layer)
{
	FTS *tree = fchdir(layer) ? NULL : fts_open((char *[]){ ".", NULL }, FTS_PHYSICAL, NULL);
	FTSENT *entry;
	char *path;

	if (!tree)
		die("cannot list what was written to %s", dir);
	while ((entry = fts_read(tree)) && entry->fts_info != FTS_F)
		;
	if (entry && asprintf(&path, "%s%s", dir, entry->fts_path + 1) >= 0) {
		link_send_string(link, MSG_DISCARDED, path);
		free(path);
	}
	fts_close(tree);
}

static bool shared_memory_holds_data(void)
{
	struct statfs fs;

	return !statfs("/dev/shm", &fs) && fs.f_type == TMPFS_MAGIC && fs.f_bfree < fs.f_blocks;
}

void tell_of_lost_files(const struct job *job, struct link *link)
{
	if (job->settings.discard_temporary) {
		for (size_t i = 0; i < job->temporary.count; i++)
			tell_of_first_file(link, job->temporary.items[i], job->layers[i]);
	} else if (shared_memory_holds_data()) {
		link_send_note(link, "/dev/shm is the guest's own, and its files are discarded");
	}
}
