// SPDX-License-Identifier: GPL-2.0
/*
 * Show the host's files without what differs between two copies of them, or from
 * one day to the next: inode numbers, the order of a directory, free space and
 * most times. This wraps the operations of the "local" 9p driver.
 */
#include "qemu/osdep.h"
#include "fsdev/qemu-fsdev.h"
#include "hw/9pfs/9p.h"
#include "repeatable.h"

#define BLOCK_SIZE_SHOWN	4096
#define BLOCKS_SHOWN		(1 << 24)
#define V9FS_MAGIC		0x01021997

/* Numbers of one length, which a 32-bit stat() can hold */
#define FIRST_NUMBER		(1 << 29)

struct listing {
	GPtrArray *entries;	/* of struct dirent, by name */
	guint next;
};

static FileOperations plain;
static time_t guest_date;
static double start;
static char **hidden_files;
static int opened_files;

static GHashTable *numbers;	/* from identity() to the inode number that is shown */
static GHashTable *numbers_used;
static GHashTable *listings;	/* by DIR */

static char *identity(const FsContext *export, const struct stat *st)
{
	return g_strdup_printf("%p-%ju-%ju", export, (uintmax_t)st->st_dev, (uintmax_t)st->st_ino);
}

/* A file's number comes from the path by which it was first seen. */
static guint number_of(const FsContext *export, const struct stat *st, const char *path)
{
	g_autofree char *key = identity(export, st);
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));

	if (number)
		return number;
	number = FIRST_NUMBER + g_str_hash(path) % FIRST_NUMBER;
	while (!g_hash_table_add(numbers_used, GUINT_TO_POINTER(number)))
		number = FIRST_NUMBER + (number * 5 + 1) % FIRST_NUMBER;
	g_hash_table_insert(numbers, g_steal_pointer(&key), GUINT_TO_POINTER(number));
	return number;
}

/* The host may or may not give a new file the inode of one that was removed. */
static void forget_number(FsContext *export, V9fsPath *dir, const char *name)
{
	V9fsPath path;
	struct stat st;

	v9fs_path_init(&path);
	if (!plain.name_to_path(export, dir, name, &path) && !plain.lstat(export, &path, &st)) {
		g_autofree char *key = identity(export, &st);

		g_hash_table_remove(numbers, key);
	}
	v9fs_path_free(&path);
}

/* An old file keeps its second, by which make and Python tell what is up to date. */
static void steady_stat(const FsContext *export, struct stat *st, const char *path)
{
	bool is_new = st->st_mtim.tv_sec + st->st_mtim.tv_nsec / 1e9 > start;

	st->st_ino = number_of(export, st, path);
	st->st_dev = 1;
	if (S_ISDIR(st->st_mode)) {
		st->st_size = BLOCK_SIZE_SHOWN;
		st->st_nlink = 1;
	}
	st->st_blksize = BLOCK_SIZE_SHOWN;
	st->st_blocks = DIV_ROUND_UP(st->st_size, 512);
	st->st_mtim.tv_sec = is_new || S_ISDIR(st->st_mode) ? guest_date : st->st_mtim.tv_sec;
	st->st_mtim.tv_nsec = 0;
	st->st_atim = st->st_mtim;
	st->st_ctim = st->st_mtim;
}

static int steady_lstat(FsContext *export, V9fsPath *path, struct stat *st)
{
	if (plain.lstat(export, path, st))
		return -1;
	steady_stat(export, st, path->data);
	return 0;
}

static int steady_fstat(FsContext *export, int type, V9fsFidOpenState *file, struct stat *st)
{
	if (plain.fstat(export, type, file, st))
		return -1;
	steady_stat(export, st, "");
	return 0;
}

static int steady_statfs(FsContext *export, V9fsPath *path, struct statfs *fs)
{
	*fs = (struct statfs){
		.f_type = V9FS_MAGIC,
		.f_bsize = BLOCK_SIZE_SHOWN,
		.f_blocks = BLOCKS_SHOWN,
		.f_bfree = BLOCKS_SHOWN,
		.f_bavail = BLOCKS_SHOWN,
		.f_namelen = NAME_MAX,
	};
	return 0;
}

static int steady_open(FsContext *export, V9fsPath *path, int flags, V9fsFidOpenState *file)
{
	int fd = plain.open(export, path, flags, file);

	if (fd >= 0 && opened_files >= 0)
		dprintf(opened_files, "%s/%s%c", export->fs_root, path->data, '\0');
	return fd;
}

static int steady_create(FsContext *export, V9fsPath *dir, const char *name, int flags,
			 FsCred *owner, V9fsFidOpenState *file)
{
	int fd = plain.open2(export, dir, name, flags, owner, file);

	if (fd >= 0)
		forget_number(export, dir, name);
	return fd;
}

static int steady_mkdir(FsContext *export, V9fsPath *dir, const char *name, FsCred *owner)
{
	if (plain.mkdir(export, dir, name, owner))
		return -1;
	forget_number(export, dir, name);
	return 0;
}

static int steady_symlink(FsContext *export, const char *target, V9fsPath *dir, const char *name,
			  FsCred *owner)
{
	if (plain.symlink(export, target, dir, name, owner))
		return -1;
	forget_number(export, dir, name);
	return 0;
}

static int compare_entries(const void *a, const void *b)
{
	return strcmp((*(struct dirent **)a)->d_name, (*(struct dirent **)b)->d_name);
}

static void free_listing(void *opaque)
{
	struct listing *listing = opaque;

	g_ptr_array_unref(listing->entries);
	g_free(listing);
}

static struct listing *listing_of(FsContext *export, V9fsFidOpenState *dir)
{
	struct listing *listing = g_hash_table_lookup(listings, dir->dir.stream);
	struct dirent *entry;

	if (listing)
		return listing;
	listing = g_new0(struct listing, 1);
	listing->entries = g_ptr_array_new_with_free_func(g_free);
	plain.rewinddir(export, dir);
	while ((entry = plain.readdir(export, dir)))
		g_ptr_array_add(listing->entries, g_memdup2(entry, entry->d_reclen));
	g_ptr_array_sort(listing->entries, compare_entries);
	g_hash_table_insert(listings, dir->dir.stream, listing);
	return listing;
}

static bool is_hidden(const struct stat *st)
{
	g_autofree char *id = g_strdup_printf("%ju-%ju", (uintmax_t)st->st_dev,
					      (uintmax_t)st->st_ino);

	return g_strv_contains((const char **)hidden_files, id);
}

static struct dirent *steady_readdir(FsContext *export, V9fsFidOpenState *dir)
{
	struct listing *listing = listing_of(export, dir);
	struct stat st;

	while (listing->next < listing->entries->len) {
		struct dirent *entry = listing->entries->pdata[listing->next++];

		if (fstatat(dirfd(dir->dir.stream), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) ||
		    is_hidden(&st))
			continue;
		entry->d_off = listing->next;
		entry->d_type = IFTODT(st.st_mode);
		return entry;
	}
	errno = 0;
	return NULL;
}

static off_t steady_telldir(FsContext *export, V9fsFidOpenState *dir)
{
	return listing_of(export, dir)->next;
}

static void steady_seekdir(FsContext *export, V9fsFidOpenState *dir, off_t offset)
{
	listing_of(export, dir)->next = offset;
}

static void steady_rewinddir(FsContext *export, V9fsFidOpenState *dir)
{
	g_hash_table_remove(listings, dir->dir.stream);
}

static int steady_closedir(FsContext *export, V9fsFidOpenState *dir)
{
	g_hash_table_remove(listings, dir->dir.stream);
	return plain.closedir(export, dir);
}

/*
 * @date is shown for what changes during the run. @hidden names the files that no
 * listing shows, as "DEVICE-INODE:...". The path of each file that the guest opens
 * is written to @opened_fd, with a NUL.
 */
void repeatable_steady_files(int64_t date, const char *hidden, int opened_fd)
{
	guest_date = date;
	start = g_get_real_time() / 1e6;
	hidden_files = g_strsplit(hidden, ":", 0);
	opened_files = opened_fd;
	numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	numbers_used = g_hash_table_new(NULL, NULL);
	listings = g_hash_table_new_full(NULL, NULL, NULL, free_listing);

	plain = local_ops;
	local_ops.lstat = steady_lstat;
	local_ops.fstat = steady_fstat;
	local_ops.statfs = steady_statfs;
	local_ops.open = steady_open;
	local_ops.open2 = steady_create;
	local_ops.mkdir = steady_mkdir;
	local_ops.symlink = steady_symlink;
	local_ops.readdir = steady_readdir;
	local_ops.telldir = steady_telldir;
	local_ops.seekdir = steady_seekdir;
	local_ops.rewinddir = steady_rewinddir;
	local_ops.closedir = steady_closedir;
}
