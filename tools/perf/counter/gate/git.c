// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate/child.h"
#include "gate/git.h"
#include "gate/paths.h"
#include "util/util.h"

#define WORDS(...)	((const char *const []){ "git", __VA_ARGS__, NULL })
#define SUBMODULE	"160000 commit "

/* Return its output. Git has said why if it fails. */
static struct buffer ask(const char *directory, const char *const *words)
{
	int out = child_file();

	if (child_run(directory, words, out))
		die("--against: 'git %s' failed in %s", words[1], directory);
	return child_file_take(out);
}

static char *ask_line(const char *directory, const char *const *words)
{
	struct buffer answer = ask(directory, words);

	if (answer.size)
		answer.data[answer.size - 1] = '\0';
	return answer.data;
}

static void tell(const char *directory, const char *const *words)
{
	free(ask(directory, words).data);
}

char *git_find_top(void)
{
	char *top = ask_line(".", WORDS("rev-parse", "--show-toplevel"));
	char *names = ask_line(".", WORDS("rev-parse", "--local-env-vars"));

	/* A hook has these set, and they would lead git from a copy to the user's repository. */
	for (char *name = strtok(names, "\n"); name; name = strtok(NULL, "\n"))
		if (!strstr(name, "CONFIG"))
			unsetenv(name);
	free(names);
	return top;
}

char *git_find_commit(const char *top, const char *revision)
{
	char *wanted = xasprintf("%s^{commit}", revision), *commit;
	int out = child_file();
	int status = child_run(top, WORDS("rev-parse", "-q", "--verify", "--end-of-options",
					  wanted), out);

	commit = child_file_take(out).data;
	free(wanted);
	if (!status)
		return strtok(commit, "\n");
	free(commit);
	return NULL;
}

/* Write what git says in @top into the file @name of the repository @to. */
static void write_answer(const char *top, const char *const *words, const char *to,
			 const char *name)
{
	char *path = xasprintf("%s/.git/%s", to, name), *answer = ask(top, words).data;
	FILE *file = fopen(path, "we");

	if (!file)
		die("cannot write %s: %m", path);
	fputs(answer, file);
	xfclose(file, path);
	free(answer);
	free(path);
}

static void copy_file(const char *from, const char *to, const struct stat *st, bool is_old)
{
	/* A second after the epoch, since make takes 0 for a file that is missing. */
	const struct timespec old[2] = { { .tv_sec = 1 }, { .tv_sec = 1 } };
	int in = open(from, O_RDONLY | O_CLOEXEC), out;
	ssize_t more;

	if (in < 0)
		die("cannot read %s: %m", from);
	out = open(to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, st->st_mode & 0100 ? 0777 : 0666);
	do
		more = out < 0 ? -1 : sendfile(out, in, NULL, 1 << 30);
	while (more > 0);
	if (more || futimens(out, is_old ? old : NULL) || close(out))
		die("cannot write %s: %m", to);
	close(in);
}

/* A shallow repository lists the commits whose parents it lacks. */
static void copy_shallow(const char *top, const char *to)
{
	char *from = ask_line(top, WORDS("rev-parse", "--path-format=absolute", "--git-path",
					 "shallow"));
	char *path = xasprintf("%s/.git/shallow", to);
	struct stat st;

	if (!stat(from, &st))
		copy_file(from, path, &st, false);
	free(path);
	free(from);
}

static void make_repository(const char *top, const char *commit, const char *to)
{
	char *format = ask_line(top, WORDS("rev-parse", "--show-object-format"));

	tell(top, WORDS("init", "-q", "--template=", "--object-format", format, to));
	write_answer(top, WORDS("rev-parse", "--path-format=absolute", "--git-path", "objects"),
		     to, "objects/info/alternates");
	copy_shallow(top, to);
	write_answer(top, WORDS("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"),
		     to, "packed-refs");
	tell(to, WORDS("update-ref", "--no-deref", "HEAD", commit));
	tell(to, WORDS("read-tree", commit));
	free(format);
}

static bool is_checked_out(const char *submodule)
{
	char *path = xasprintf("%s/.git", submodule);
	bool found = !access(path, F_OK);

	free(path);
	return found;
}

/* @entry is "COMMIT\tPATH". */
static void copy_submodule(const char *top, char *entry, const char *to)
{
	const char *wanted = strsep(&entry, "\t");
	char *from = xasprintf("%s/%s", top, entry), *inner = xasprintf("%s/%s", to, entry);
	char *commit = is_checked_out(from) ? git_find_commit(from, wanted) : NULL;

	if (commit)
		git_copy_commit(from, commit, inner);
	else if (is_checked_out(from))
		note("the submodule %s lacks the commit %s, so its copy is empty", from, wanted);
	free(commit);
	free(inner);
	free(from);
}

void git_copy_commit(const char *top, const char *commit, const char *to)
{
	char *index = xasprintf("%s/.git/index", to), *prefix = xasprintf("--prefix=%s/", to);
	struct buffer tree = ask(top, WORDS("ls-tree", "-r", "-z", commit));

	make_repository(top, commit, to);
	/* The user's repository has the filters, and can fetch what a partial clone lacks. */
	setenv("GIT_INDEX_FILE", index, 1);
	tell(top, WORDS("checkout-index", "--all", prefix));
	unsetenv("GIT_INDEX_FILE");

	for (char *entry = tree.data, *next; entry < tree.data + tree.size; entry = next) {
		next = strchr(entry, '\0') + 1;
		if (!strncmp(entry, SUBMODULE, strlen(SUBMODULE)))
			copy_submodule(top, entry + strlen(SUBMODULE), to);
	}
	buffer_free(&tree);
	free(prefix);
	free(index);
}

static void copy_link(const char *from, const char *to)
{
	char target[PATH_MAX] = "";

	/* Git lists a file that has a conflict more than once. */
	if (readlink(from, target, sizeof(target) - 1) < 0 ||
	    (symlink(target, to) && errno != EEXIST))
		die("cannot copy %s: %m", from);
}

/*
 * A file that git does not track may be a new source, or the output of an earlier build,
 * which must not stand in for that of ours. So it is left out if it is compiled code, and
 * is otherwise made older than the sources.
 */
static void copy_entry(const char *from, const char *to, bool is_tracked)
{
	struct stat st;

	if (lstat(from, &st))
		return;
	path_make_parents(to);
	if (S_ISLNK(st.st_mode))
		copy_link(from, to);
	else if (S_ISREG(st.st_mode) && (is_tracked || !path_is_compiled(from)))
		copy_file(from, to, &st, !is_tracked);
	else if (is_tracked && is_checked_out(from))
		git_copy_work(from, to);
	else if (S_ISDIR(st.st_mode))
		mkdir(to, 0777);
}

static void copy_entries(const char *top, const char *to, bool is_tracked)
{
	struct buffer names = ask(top, WORDS("ls-files", "-z", "--exclude-standard",
					     is_tracked ? "--cached" : "--others"));

	for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1) {
		char *from = xasprintf("%s/%s", top, names.data + at);
		char *path = xasprintf("%s/%s", to, names.data + at);

		copy_entry(from, path, is_tracked);
		free(path);
		free(from);
	}
	buffer_free(&names);
}

void git_copy_work(const char *top, const char *to)
{
	char *head = ask_line(top, WORDS("rev-parse", "HEAD"));

	make_repository(top, head, to);
	copy_entries(top, to, true);
	copy_entries(top, to, false);
	free(head);
}
