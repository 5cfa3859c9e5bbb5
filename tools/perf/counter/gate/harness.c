// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gate/guest.h"
#include "gate/harness.h"
#include "util/util.h"

bool has_option(char **command, const char *option)
{
	size_t length = strcspn(option, "=");

	for (; *command; command++)
		if (!strncmp(*command, option, length) && strchr("=", (*command)[length]))
			return true;
	return false;
}

bool is_program(const char *word, const char *name)
{
	return !strcmp(basename(word), name);
}

bool file_holds(const char *path, const char *text)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	void *bytes = MAP_FAILED;
	struct stat status;
	bool holds;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status))
		bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (bytes == MAP_FAILED)
		return false;
	holds = memmem(bytes, status.st_size, text, strlen(text));
	munmap(bytes, status.st_size);
	return holds;
}

void pass_home(struct buffer *arguments, const char *variable, const char *directory)
{
	if (getenv(variable))
		guest_add_option(arguments, "--env", variable);
	else if (getenv("HOME"))
		guest_add_option(arguments, "--env",
				 xasprintf("%s=%s/%s", variable, getenv("HOME"), directory));
}

double unit_in_ns(const char *unit)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ps", 0.001 }, { "ns", 1 }, { "us", 1e3 }, { "\u00b5s", 1e3 }, { "ms", 1e6 },
		{ "s", 1e9 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(unit, units[i].name))
			return units[i].ns;
	return 0;
}

/* Set @step to the value of the last digit. */
static bool parse_number(const char *word, double *number, double *step)
{
	char digits[32], *end = digits, *point, *exponent;

	for (; *word && end < digits + sizeof(digits) - 1; word++)
		if (*word != ',')
			*end++ = *word;
	*end = '\0';
	point = strchr(digits, '.');
	exponent = strchrnul(digits, 'e');
	*step = pow(10, (*exponent ? atoi(exponent + 1) : 0) - (point ? exponent - point - 1 : 0));
	*number = strtod(digits, &end);
	return isdigit((unsigned char)*digits) && !*end && !*word && *number < 1e15;
}

bool parse_count(const char *word, int64_t *count)
{
	double number, step;

	if (!parse_number(word, &number, &step) || step != 1)
		return false;
	*count = number;
	return true;
}

bool parse_time(const char *word, double unit_ns, struct timed *timed)
{
	double number, step;

	if (!unit_ns || !parse_number(word, &number, &step))
		return false;
	timed->ns = number * unit_ns;
	timed->rounding_ns = step / 2 * unit_ns;
	return true;
}

const char *text_before(struct reading *reading, const struct line *line, size_t word)
{
	const char *start = line->text + strspn(line->text, " ");
	int length = line->words[word - 1] + strlen(line->words[word - 1]) - line->words[0];

	return strings_take(reading->strings, xasprintf("%.*s", length, start));
}

void add_result(struct reading *reading)
{
	if (reading->next.name && reading->next.iterations)
		buffer_add(&reading->results, &reading->next, sizeof(reading->next));
	reading->next = (struct timed){};
}
