// SPDX-License-Identifier: GPL-2.0
/*
 * The command line is "FILE MODEL SKID [simulated]". Failures go to QEMU's debug
 * console, and then, if there were none, "N passed".
 */
#include <sys/io.h>

#include "../../qemu/sim/guest.h"
#include "bare.h"

#define CONSOLE_PORT	0xe9
#define EXIT_PORT	0x501

static const struct test *test;
static bool failed;

static void print(const char *text)
{
	while (*text)
		outb(*text++, CONSOLE_PORT);
}

static void print_decimal(unsigned int value)
{
	if (value >= 10)
		print_decimal(value / 10);
	outb('0' + value % 10, CONSOLE_PORT);
}

static void print_hex(__u64 value)
{
	if (value >= 16)
		print_hex(value >> 4);
	else
		print("0x");
	outb("0123456789abcdef"[value % 16], CONSOLE_PORT);
}

void check_equal(int line, const char *text, __u64 got, __u64 wanted)
{
	if (got == wanted)
		return;
	failed = true;
	print(test->name);
	print(", line ");
	print_decimal(line);
	print(": ");
	print(text);
	print(" gave ");
	print_hex(got);
	print(", not ");
	print_hex(wanted);
	print("\n");
}

void check_range(int line, const char *text, __u64 got, __u64 least, __u64 most)
{
	check_equal(line, text, got, got < least ? least : got > most ? most : got);
}

void check_gp(int line, const char *text)
{
	check_equal(line, text, traps.faults == 1 ? traps.fault_vector : 0, VECTOR_GP);
	traps.faults = 0;
}

static const char *next_word(const char *text)
{
	while (*text && *text != ' ')
		text++;
	return *text ? text + 1 : text;
}

static void run_tests(void)
{
	int passed = 0;

	if (has_global())
		control_at_reset = rdmsr(control_msr());
	for (test = __start_tests; test < __stop_tests; test++) {
		if (!test->applies())
			continue;
		write_lvt(LVT_MASKED);
		allow_user_rdpmc(false);
		clear_pmu();
		traps = (struct traps){};
		test->run();
		CHECK_EQ(traps.faults, 0);
		passed++;
	}
	if (!failed) {
		print_decimal(passed);
		print(" passed\n");
	}
}

void start(const char *command_line)
{
	const char *name = next_word(command_line);

	for (const char *digit = next_word(name); *digit >= '0'; digit++)
		skid = skid * 10 + *digit - '0';
	simulated = *next_word(next_word(name));
	if (simulated)
		cpuid_at(SIM_LEAF, SIM_START);
	set_up_traps();
	if (find_model(name))
		run_tests();
	else
		print("no such model\n");
	outb(0, EXIT_PORT);
}
