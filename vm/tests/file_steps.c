// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: file_steps SEED STEPS DIR
 *
 * Does random things to the files in DIR, and prints what came of each. The same seed
 * must print the same and leave the same tree on the host and in a guest.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#define COUNT(a)	(sizeof(a) / sizeof(*(a)))
#define PICK(...)	pick((int[]){ __VA_ARGS__ }, COUNT(((int[]){ __VA_ARGS__ })))

#define PAGE		4096
#define SPAN		(6 * PAGE)	/* of the offsets, and of a mapping */
#define MAX_SIZE	300000		/* of a read or a write */

static uint64_t state;
static int fds[6] = { -1, -1, -1, -1, -1, -1 };
static unsigned char *maps[3];
static unsigned char buffer[MAX_SIZE];
static sigjmp_buf after_fault;

static unsigned int below(unsigned int limit)
{
	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 33) % limit;
}

static int pick(const int *choices, size_t count)
{
	return choices[below(count)];
}

/* Few names, so that they meet often. */
static const char *any_path(void)
{
	static const char *const paths[] = {
		"a", "b", "c", "d", "e", "a", "b", "a/a", "a/b", "b/a", "b/b", "a/a/a", "a/../c",
		"c/", "with space\n\xff",
	};
	const char *path = paths[below(COUNT(paths))];

	printf(" %.4s", path);
	return path;
}

static int any_fd(void)
{
	unsigned int slot = below(COUNT(fds));

	printf(" fd%u", slot);
	return fds[slot];
}

static size_t any_size(void)
{
	return below(30) ? below(2 * PAGE) : below(MAX_SIZE);
}

static long digest(const void *data, long size)
{
	uint32_t sum = size;

	for (long i = 0; i < size; i++)
		sum = sum * 31 + ((const unsigned char *)data)[i];
	return size < 0 ? size : (long)(sum >> 1);
}

static size_t fill_buffer(void)
{
	size_t size = any_size();

	memset(buffer, 1 + below(255), size);
	return size;
}

/* O_NONBLOCK, since it may be a FIFO. */
static long open_file(void)
{
	int *fd = &fds[below(COUNT(fds))], flags = PICK(O_RDONLY, O_WRONLY, O_RDWR, O_RDWR, O_RDWR);
	const char *path = any_path();

	flags |= PICK(0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY, O_TMPFILE);
	flags |= PICK(0, 0, 0, O_APPEND, O_APPEND, O_TRUNC, O_NOFOLLOW, O_DSYNC);
	printf(" %#x", flags);
	close(*fd);
	*fd = open(path, flags | O_NONBLOCK, PICK(0644, 0600, 0444, 0777));
	return *fd < 0 ? -1 : 0;
}

/* Where a directory's entries lie is each file system's own affair. */
static int any_plain_fd(void)
{
	int fd = any_fd();
	struct stat st;

	return !fstat(fd, &st) && S_ISDIR(st.st_mode) ? -1 : fd;
}

static long read_file(void)
{
	int fd = any_fd();

	return digest(buffer, read(fd, buffer, any_size()));
}

static long read_at(void)
{
	int fd = any_fd();
	size_t size = any_size();

	return digest(buffer, pread(fd, buffer, size, below(SPAN)));
}

/* How much a full FIFO takes depends on how it came to be full. */
static long write_file(void)
{
	int fd = any_fd(), waiting = 0;
	size_t size = fill_buffer();

	if (lseek(fd, 0, SEEK_CUR) < 0 && !ioctl(fd, FIONREAD, &waiting))
		size = waiting > PAGE ? 0 : size % PAGE;
	return write(fd, buffer, size);
}

static long write_at(void)
{
	int fd = any_fd();
	size_t size = fill_buffer();

	return pwrite(fd, buffer, size, below(SPAN));
}

static long seek_file(void)
{
	int fd = any_plain_fd(), whence = PICK(SEEK_SET, SEEK_CUR, SEEK_END);

	return lseek(fd, (int)below(SPAN) - PAGE, whence);
}

static long toggle_append(void)
{
	int fd = any_fd();

	return fcntl(fd, F_SETFL, O_NONBLOCK | PICK(0, O_APPEND));
}

static long cut_file(void)
{
	int fd = any_fd();

	return ftruncate(fd, below(SPAN));
}

static long cut_path(void)
{
	const char *path = any_path();

	return truncate(path, below(SPAN));
}

static long allocate(void)
{
	int fd = any_fd(), offset = below(SPAN), length = below(2 * PAGE);

	return fallocate(fd, PICK(0, FALLOC_FL_KEEP_SIZE, FALLOC_FL_ZERO_RANGE,
				  FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE), offset, length);
}

static long copy_part(void)
{
	int from = any_plain_fd(), to = any_plain_fd();
	off_t offset = below(SPAN);
	struct stat a, b;

	if (fstat(from, &a) || fstat(to, &b) || a.st_ino == b.st_ino || !S_ISREG(a.st_mode) ||
	    !S_ISREG(b.st_mode))
		return 0;
	return sendfile(to, from, &offset, below(SPAN));
}

static long sync_file(void)
{
	return fsync(any_fd());
}

static long describe(int failed, const struct stat *st)
{
	if (!failed && !S_ISDIR(st->st_mode))
		printf(" %lld bytes, %d links,", (long long)st->st_size, (int)st->st_nlink);
	return failed ?: (long)st->st_mode;
}

static long stat_file(void)
{
	struct stat st;

	return describe(fstat(any_fd(), &st), &st);
}

static long stat_path(void)
{
	const char *path = any_path();
	struct stat st;

	return describe(fstatat(AT_FDCWD, path, &st, PICK(0, AT_SYMLINK_NOFOLLOW)), &st);
}

static long set_date(void)
{
	const char *path = any_path();
	struct timespec dates[2] = { { 0, UTIME_OMIT }, { 1000000000 + below(1000), 0 } };
	struct stat st;

	if (utimensat(AT_FDCWD, path, dates, AT_SYMLINK_NOFOLLOW) || lstat(path, &st))
		return -1;
	return st.st_mtime;
}

/* The owner keeps its rights, which only root could do without. */
static long set_mode(void)
{
	const char *path = any_path();

	return chmod(path, 0700 | below(0100));
}

static long remove_path(void)
{
	const char *path = any_path();

	return unlinkat(AT_FDCWD, path, PICK(0, 0, AT_REMOVEDIR));
}

static long move_path(void)
{
	const char *from = any_path(), *to = any_path();

	return renameat2(AT_FDCWD, from, AT_FDCWD, to,
			 PICK(0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE));
}

static long link_path(void)
{
	const char *from = any_path(), *to = any_path();

	return link(from, to);
}

static long link_file(void)
{
	char from[32];

	snprintf(from, sizeof(from), "/proc/self/fd/%d", any_fd());
	return linkat(AT_FDCWD, from, AT_FDCWD, any_path(), AT_SYMLINK_FOLLOW);
}

static long make_symlink(void)
{
	const char *target = below(2) ? "a" : "b/a";

	return symlink(target, any_path());
}

static long read_symlink(void)
{
	return digest(buffer, readlink(any_path(), (char *)buffer, PATH_MAX));
}

static long make_directory(void)
{
	return mkdir(any_path(), 0777);
}

static long make_fifo(void)
{
	return mkfifo(any_path(), 0666);
}

static long make_socket(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0), error;

	strcpy(address.sun_path, any_path());
	error = bind(fd, &address, sizeof(address)) || connect(fd, &address, sizeof(address)) ?
		errno : 0;
	close(fd);
	return error;
}

static long list_directory(void)
{
	DIR *dir = opendir(below(3) ? any_path() : ".");
	const struct dirent *entry;
	uint32_t sum = 0;

	if (!dir)
		return -1;
	while ((entry = readdir(dir)))
		sum += digest(entry->d_name, strlen(entry->d_name));
	closedir(dir);
	return sum >> 1;
}

static long lock_file(void)
{
	int fd = any_fd();

	return flock(fd, LOCK_NB | PICK(LOCK_SH, LOCK_EX, LOCK_UN));
}

/* Which of several locks in the way is named is not specified. */
static long lock_range(void)
{
	int fd = any_fd(), command = PICK(F_SETLK, F_OFD_SETLK, F_GETLK, F_OFD_GETLK);
	struct flock range = { .l_type = PICK(F_RDLCK, F_WRLCK, F_UNLCK) };

	range.l_start = below(8);
	range.l_len = below(4);
	if (command == F_GETLK || command == F_OFD_GETLK)
		range.l_type = PICK(F_RDLCK, F_WRLCK);
	return fcntl(fd, command, &range) ?: range.l_type == F_UNLCK;
}

static long set_attribute(void)
{
	const char *path = any_path();

	return below(3) ? setxattr(path, "user.x", "value", below(6), 0) :
			  removexattr(path, "user.x");
}

static long get_attribute(void)
{
	return digest(buffer, getxattr(any_path(), "user.x", buffer, PAGE));
}

static long map_file(void)
{
	unsigned char **map = &maps[below(COUNT(maps))];
	int fd = any_fd();

	if (*map)
		munmap(*map, SPAN);
	*map = mmap(NULL, SPAN, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (*map != MAP_FAILED)
		return 0;
	*map = NULL;
	return -1;
}

/* What is past the end of a file in its last page is not specified, so stay at its start. */
static long use_map(void)
{
	unsigned char *map = maps[below(COUNT(maps))];
	volatile unsigned char *byte = map + below(SPAN / PAGE) * PAGE;

	if (!map)
		return 0;
	if (sigsetjmp(after_fault, 1))
		return 1000 + SIGBUS;
	return below(2) ? *byte : ++*byte;
}

static long read_private_map(void)
{
	int fd = any_fd();
	void *map = mmap(NULL, SPAN, PROT_READ, MAP_PRIVATE, fd, 0);
	struct stat st;
	long sum;

	if (map == MAP_FAILED || fstat(fd, &st))
		return -1;
	sum = digest(map, st.st_size < SPAN ? st.st_size : SPAN);
	munmap(map, SPAN);
	return sum;
}

#define STEP(function, weight)	{ #function, function, weight }

static const struct step {
	const char *name;
	long (*run)(void);
	unsigned int weight;
} steps[] = {
	STEP(open_file, 14),	STEP(read_file, 4),	STEP(read_at, 4),
	STEP(write_file, 6),	STEP(write_at, 4),	STEP(seek_file, 2),
	STEP(toggle_append, 1),	STEP(cut_file, 2),	STEP(cut_path, 1),
	STEP(allocate, 2),	STEP(copy_part, 2),	STEP(sync_file, 1),
	STEP(stat_file, 2),	STEP(stat_path, 3),	STEP(set_date, 1),
	STEP(set_mode, 1),	STEP(remove_path, 9),	STEP(move_path, 4),
	STEP(link_path, 1),	STEP(link_file, 1),	STEP(make_symlink, 1),
	STEP(read_symlink, 1),	STEP(make_directory, 2), STEP(make_fifo, 1),
	STEP(make_socket, 1),	STEP(list_directory, 2), STEP(lock_file, 3),
	STEP(lock_range, 5),	STEP(map_file, 4),	STEP(use_map, 8),
	STEP(read_private_map, 3),
	/* A repeatable guest has none, so these stay last. */
	STEP(set_attribute, 1),	STEP(get_attribute, 1),
};

static const struct step *any_step(size_t count)
{
	const struct step *step;

	do
		step = &steps[below(count)];
	while (below(14) >= step->weight);
	return step;
}

static void catch_fault(int sig __attribute__((__unused__)))
{
	siglongjmp(after_fault, 1);
}

int main(int argc, char **argv)
{
	size_t count = COUNT(steps) - (getenv("NO_ATTRIBUTES") ? 2 : 0);

	if (argc != 4 || chdir(argv[3]))
		errx(2, "usage: file_steps SEED STEPS DIR");
	state = atoi(argv[1]);
	umask(022);
	signal(SIGBUS, catch_fault);
	signal(SIGPIPE, SIG_IGN);
	for (int i = 0; i < atoi(argv[2]); i++) {
		const struct step *step = any_step(count);
		long result;

		printf("%d %s", i, step->name);
		result = step->run();
		printf(": %ld %s\n", result, result < 0 ? strerrorname_np(errno) : "");
	}
	return 0;
}
