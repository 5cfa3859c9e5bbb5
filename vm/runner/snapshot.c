// SPDX-License-Identifier: GPL-2.0
/*
 * The cache of booted guests. A file there is what vm/qemu/snapshot/ wrote,
 * and then its checksum. Whatever goes wrong with the cache, the guest just boots.
 */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runner.h"

#define CACHE_BYTES	(512 << 20)

/* Saving reads all of the guest's memory, and a 64th of that is in use after the boot. */
#define MAX_MEMORY_MIB	8192

static char *directory;
static uint64_t key;
static int new_snapshot = -1;

/* CRC-64, since a bzImage ends in a word that gives them all the same CRC-32. */
static uint64_t add_to_sum(uint64_t sum, int fd, off_t size)
{
	static uint8_t piece[64 * 1024];
	ssize_t got;

	for (off_t at = 0; at < size; at += got) {
		got = pread(fd, piece, MIN(size - at, (off_t)sizeof(piece)), at);
		if (got <= 0)
			break;
		sum = lzma_crc64(piece, got, sum);
	}
	return sum;
}

/* Of all that the boot depends on. This program's own file stands for its fixed settings. */
static uint64_t make_key(const struct options *options)
{
	const char *const files[] = {
		"/proc/self/exe", library_file(EMULATOR), library_file(FIRMWARE "/bios-256k.bin"),
		options->kernel, kernel_initramfs(options->kernel),
	};
	char *settings = format("%s %d %lu %lu %d %d %d %d %lu", options->pmu, options->svm,
				options->smp, options->memory, options->icount,
				options->repeatable, options->simulate, options->report_fd >= 0,
				(guest_tsc_khz(options) + 500) / 1000);
	uint64_t sum = lzma_crc64((uint8_t *)settings, strlen(settings), 0);

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		int fd = open(files[i], O_RDONLY);

		sum = add_to_sum(sum, fd, lseek(fd, 0, SEEK_END));
		close(fd);
	}
	return sum;
}

static char *snapshot_path(void)
{
	return format("%s/%016" PRIx64, directory, key);
}

/*
 * Who appends to the command line may want to see the boot. And a snapshot does not
 * say whose turn it was, of several CPUs that share a thread, unless they are simulated.
 */
static bool suits_snapshot(const struct options *options)
{
	return !options->no_snapshot && !*options->append && strcmp(options->pmu, "host") &&
	       options->memory <= MAX_MEMORY_MIB &&
	       (!options->repeatable || options->smp == 1 || options->simulate);
}

/* Make nothing in another user's directory, as root would under sudo. */
static void make_directory(const char *path)
{
	struct stat parent;

	if (!stat(dirname(strdupa(path)), &parent) &&
	    (parent.st_uid == geteuid() || parent.st_mode & S_ISVTX))
		mkdir(path, 0700);
}

/* A snapshot is code that gets the caller's rights, so nobody else may have written it. */
static bool is_private(const struct stat *st)
{
	return st->st_uid == geteuid() && !(st->st_mode & 0022);
}

static char *find_directory(void)
{
	const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
	struct stat st;
	char *path;

	if (!caches || *caches != '/')
		caches = home && *home == '/' ? format("%s/.cache", home) : NULL;
	if (!caches)
		return NULL;
	path = format("%s/perf-counter-vm", caches);
	make_directory(caches);
	make_directory(path);
	return !lstat(path, &st) && S_ISDIR(st.st_mode) && is_private(&st) ? path : NULL;
}

static bool is_sound(int fd)
{
	struct stat st;
	uint64_t sum;

	return !fstat(fd, &st) && is_private(&st) &&
	       pread(fd, &sum, sizeof(sum), st.st_size - sizeof(sum)) == sizeof(sum) &&
	       sum == add_to_sum(key, fd, st.st_size - sizeof(sum));
}

/* Return QEMU's device that loads or saves a snapshot, or NULL. This reads the environment. */
const char *snapshot_prepare(const struct options *options)
{
	int fd;

	directory = suits_snapshot(options) ? find_directory() : NULL;
	if (!directory)
		return NULL;
	key = make_key(options);
	fd = open(snapshot_path(), O_RDONLY | O_NONBLOCK);
	if (is_sound(fd)) {
		futimens(fd, NULL);
		return format("snapshot,load=%d", fd);
	}
	close(fd);
	if (access(directory, W_OK))
		return NULL;
	new_snapshot = memory_file("snapshot");
	return format("snapshot,save=%d", new_snapshot);
}

/* Remove the file that was used longest ago if they are too many, and say whether. */
static bool make_room(DIR *dir)
{
	char oldest[NAME_MAX + 1] = "";
	time_t oldest_time = 0;
	struct dirent *entry;
	off_t total = 0;
	struct stat st;

	for (rewinddir(dir); (entry = readdir(dir));) {
		if (fstatat(dirfd(dir), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) ||
		    !S_ISREG(st.st_mode))
			continue;
		total += st.st_size;
		if (!*oldest || st.st_mtime < oldest_time) {
			snprintf(oldest, sizeof(oldest), "%s", entry->d_name);
			oldest_time = st.st_mtime;
		}
	}
	return total > CACHE_BYTES && !unlinkat(dirfd(dir), oldest, 0);
}

static void trim_cache(void)
{
	DIR *dir = opendir(directory);

	if (!dir)
		return;
	while (make_room(dir))
		;
	closedir(dir);
}

/* Call this once the guest has done its job, which shows that its boot was a good one. */
void snapshot_keep(const struct options *options)
{
	off_t size = lseek(new_snapshot, 0, SEEK_END);
	char *draft;
	uint64_t sum;
	int fd;

	/* A build may have replaced a file between our look at it and the emulator's. */
	if (size <= 0 || make_key(options) != key)
		return;
	sum = add_to_sum(key, new_snapshot, size);
	draft = format("%s.XXXXXX", snapshot_path());
	fd = mkstemp(draft);
	if (fd < 0)
		return;
	if (sendfile(fd, new_snapshot, &(off_t){ 0 }, size) != size ||
	    write(fd, &sum, sizeof(sum)) != sizeof(sum) || rename(draft, snapshot_path()))
		unlink(draft);
	close(fd);
	trim_cache();
}
