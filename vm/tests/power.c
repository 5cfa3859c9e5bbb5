// SPDX-License-Identifier: GPL-2.0
/* What an Intel PMU keeps through INIT and loses in S3, seen with no driver in use. */
#include <fcntl.h>
#include <unistd.h>

#include "test.h"

#define PMC0		0xc1
#define PERFEVTSEL0	0x186
#define CPU1_ONLINE	"/sys/devices/system/cpu/cpu1/online"
#define WAKE_ALARM	"/sys/class/rtc/rtc0/wakealarm"
#define WAKEUP_COUNT	"/sys/power/wakeup_count"

static void mark(int msr)
{
	int fd = CHECK_SYS(open("/dev/cpu/1/msr", O_WRONLY));
	__u64 value = 42;

	CHECK_SYS(pwrite(fd, &value, sizeof(value), msr));
	close(fd);
}

static __u64 read_msr(int msr)
{
	int fd = CHECK_SYS(open("/dev/cpu/1/msr", O_RDONLY));
	__u64 value;

	CHECK_SYS(pread(fd, &value, sizeof(value), msr));
	close(fd);
	return value;
}

static void mark_registers(void)
{
	CHECK_SYS(write_text("/sys/module/msr/parameters/allow_writes", "on"));
	mark(PMC0);
	mark(PERFEVTSEL0);
}

TEST(init_keeps_the_registers)
{
	mark_registers();
	CHECK_SYS(write_text(CPU1_ONLINE, "0"));
	CHECK_SYS(write_text(CPU1_ONLINE, "1"));
	CHECK_EQ(read_msr(PMC0), 42);
	CHECK_EQ(read_msr(PERFEVTSEL0), 42);
}

/* With wakeup_count, an alarm that comes too early fails the suspend and is not lost. */
static bool try_suspend(const char *alarm)
{
	char count[32];

	CHECK_SYS(write_text(WAKE_ALARM, "0"));
	CHECK(read_text(WAKEUP_COUNT, count, sizeof(count)));
	CHECK_SYS(write_text(WAKEUP_COUNT, count));
	CHECK_SYS(write_text(WAKE_ALARM, alarm));
	return !write_text("/sys/power/state", "mem");
}

TEST(s3_clears_the_registers)
{
	mark_registers();
	CHECK(try_suspend("+2") || try_suspend("+5") || try_suspend("+20"));
	CHECK_EQ(read_msr(PMC0), 0);
	CHECK_EQ(read_msr(PERFEVTSEL0), 0);
}
