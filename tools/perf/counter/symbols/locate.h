/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the very file that was mapped, which its path may no longer name. */
#ifndef SYMBOLS_LOCATE_H
#define SYMBOLS_LOCATE_H

#include <sys/stat.h>

#include "symbols/build_id.h"

#define DELETED_SUFFIX	" (deleted)"
#define VDSO_NAME	"[vdso]"

/* A problem which means that the build ID is that of a later file. */
#define REPLACED	"it was replaced during the recording"

/* What is known of a mapped file. */
struct file_identity {
	const char *path;		/* without DELETED_SUFFIX */
	struct build_id build_id;
	bool id_from_path;		/* perf read the ID from @path when it had finished */
	bool deleted;
	uint64_t inode;			/* 0 if unknown; of a vDSO, its bits: 32 or 64 */
	uint64_t device;
};

/* Zeroed, it is unknown. */
struct file_number {
	uint64_t device, inode;
};

/* What is known of a recording, for files that their build IDs cannot vouch for. */
struct origin {
	uint64_t began, ended;		/* nanoseconds of wall time, or 0 */
	bool has_all_ids;		/* a file that had a build ID has it in its record */
	bool has_names;			/* see symbols/keep.h */
	bool on_this_kernel;
};

/* The result of a search. The texts are constant. */
struct located {
	int fd;				/* or -1 */
	const char *problem;		/* why there is no file, or else why to doubt it */
};

/* Whether a file is no longer as it was @before. */
static inline bool was_written(const struct stat *now, const struct stat *before)
{
	return now->st_size != before->st_size || now->st_mtim.tv_sec != before->st_mtim.tv_sec ||
	       now->st_mtim.tv_nsec != before->st_mtim.tv_nsec;
}

int open_regular(int directory, const char *path);
int open_same_file(const char *path, const struct stat *wanted);
int locate_by_number(const char *path, struct file_number number, time_t since);
int locate_in_process(const struct file_identity *file, uint32_t pid, uint64_t start,
		      uint64_t end);
struct located locate_on_disk(const struct file_identity *file, const struct origin *origin,
			      const char *symfs);
int locate_on_server(const struct file_identity *file);
bool read_mapped_build_id(uint32_t pid, uint64_t start, uint64_t end, const char *path,
			  uint64_t inode, struct build_id *id);
char *without_deleted(const char *path);

#endif /* SYMBOLS_LOCATE_H */
