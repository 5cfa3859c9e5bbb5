// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "gate/words.h"
#include "util/util.h"

static __printf(1, 2) struct words say(const char *format, ...)
{
	struct words words;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(words.text, sizeof(words.text), format, arguments);
	va_end(arguments);
	return words;
}

static struct words grouped(int64_t count)
{
	if (count < 1000)
		return say("%d", (int)count);
	return say("%s,%03d", grouped(count / 1000).text, (int)(count % 1000));
}

/* Only a small amount shows its fraction. */
static struct words number_of(double amount)
{
	return amount < 100 ? say("%.3g", amount) : grouped(llround(amount));
}

static struct words time_of(double ns)
{
	if (ns < 1000)
		return say("%s ns", number_of(ns).text);
	if (ns < 1000000)
		return say("%.3f us", ns / 1e3);
	return ns < 1000000000 ? say("%.3f ms", ns / 1e6) : say("%.3f s", ns / 1e9);
}

struct words words_of_amount(enum unit unit, double amount)
{
	switch (unit) {
	case UNIT_NS:
		return time_of(amount);
	case UNIT_BYTES:
		return amount < 1 << 20 ? say("%d KiB", (int)amount >> 10) :
					  say("%.2f MiB", amount / 0x1p20);
	default:
		return number_of(amount);
	}
}

struct words words_of_cost(const struct costs *costs, enum cost cost)
{
	return words_of_amount(cost_kinds[cost].unit, costs->of[cost]);
}

struct words words_of_rise(enum unit unit, double rise)
{
	return say("%s%s", rise < 0 ? "-" : rise ? "+" : "",
		   words_of_amount(unit, fabs(rise)).text);
}

struct words words_of_reason(const struct reason *reason, int64_t calls)
{
	const struct cost_kind *kind = &cost_kinds[reason->cost];
	const char *more = reason->rise > 0 ? "more" : kind->unit == UNIT_NS ? "less" : "fewer";
	struct words amount = words_of_amount(kind->unit, (double)llabs(reason->rise) / calls);

	if (reason->kind == BY_DEPENDENCES)
		return say("%s chains of dependence (from %.2f to %.2f cycles an instruction)",
			   reason->cycles > 0 ? "longer" : "shorter", reason->before, reason->now);
	if (reason->kind == BY_COST)
		return say("%s %s %s", amount.text, more, kind->words);
	if (!strcmp(reason->call, "other"))
		return say("%s %s system calls", amount.text, more);
	return say("%s %s call%s of %s", amount.text, more,
		   llabs(reason->rise) == calls ? "" : "s", reason->call);
}
