/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A 32-bit multiboot program that tests the emulated PMU with no kernel in the
 * way, so that ring 0 and interrupt delivery can be checked to the instruction.
 */
#ifndef BARE_H
#define BARE_H

#define KERNEL_CS	0x08
#define KERNEL_DS	0x10
#define USER_CS		0x1b
#define USER_DS		0x23

#define VECTOR_DE	0
#define VECTOR_NMI	2
#define VECTOR_UD	6
#define VECTOR_GP	13
#define VECTOR_LEAVE	0x20	/* ends a routine that run() started */
#define VECTOR_PMI	0x30
#define VECTORS		0x31

#define STUB_BYTES	16	/* between the entries of two vectors */
#define FAR_MEMORY	0x400000	/* 44 MiB that nothing else uses */
#define NOPS		1200	/* more than QEMU puts in two blocks */

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <linux/types.h>

#define BIT(n)		(1ULL << (n))
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof(*(a)))

/* Event selects */
#define USER		BIT(16)
#define KERNEL		BIT(17)
#define INTERRUPT	BIT(20)
#define ENABLE		BIT(22)
#define INSTRUCTIONS	0xc0

#define INTEL_PMC0		0xc1
#define INTEL_SELECT0		0x186
#define INTEL_DEBUGCTL		0x1d9
#define INTEL_FIXED0		0x309
#define INTEL_METRICS		0x329
#define INTEL_CAPABILITIES	0x345
#define INTEL_FIXED_CONTROL	0x38d
#define INTEL_STATUS		0x38e
#define INTEL_CONTROL		0x38f
#define INTEL_STATUS_CLEAR	0x390
#define INTEL_PEBS_ENABLE	0x3f1
#define INTEL_ALIAS0		0x4c1
#define INTEL_RDPMC_FIXED	BIT(30)
#define AMD_STATUS		0xc0000300
#define AMD_CONTROL		0xc0000301
#define AMD_STATUS_CLEAR	0xc0000302
#define AMD_LEGACY_SELECT0	0xc0010000
#define AMD_LEGACY_COUNTER0	0xc0010004
#define AMD_CORE_SELECT0	0xc0010200

#define LVT_NMI		0x400
#define LVT_MASKED	0x10000

/* The machine (machine.c) */

struct model {
	const char *name;
	bool intel;
	int version;		/* on AMD: 0 legacy, 1 PerfCtrCore, 2 PerfMonV2 */
	int general;
	int fixed;
	int width;
	int family;
	bool fake;
	int lesser_general;	/* on a hybrid CPU, of the cores that we are not on */
};

extern const struct model *model;
extern unsigned int skid;
extern bool simulated;
extern __u64 control_at_reset;

struct cpuid {
	__u32 eax, ebx, ecx, edx;
};

struct cpuid cpuid(__u32 leaf);
struct cpuid cpuid_at(__u32 leaf, __u32 subleaf);
__u64 rdmsr(__u32 msr);
void wrmsr(__u32 msr, __u64 value);
__u64 rdpmc(__u32 index);
void allow_user_rdpmc(bool allow);
__u32 read_lvt(void);
void write_lvt(__u32 value);

bool find_model(const char *name);
bool has_pmu(void);
bool has_global(void);
bool has_stand_ins(void);
bool is_intel(int least_version);
__u32 select_msr(int index);
__u32 counter_msr(int index);
__u32 control_msr(void);
__u32 status_msr(void);
__u32 status_clear_msr(void);
__u64 value_mask(void);
__u64 branches_event(void);
__u64 cycles_event(void);

/* Stop every counter, and leave the global control open to the general ones. */
void clear_pmu(void);

/* Start general counter @index at @value, which must fit in a signed word. */
void start_counter(int index, __u64 select, int value);

/* Count @event in ring 3, on general counter @index, over a run() of @routine. */
__u64 count_on(int index, __u64 event, const char *routine, __u32 ecx);
__u64 count(__u64 event, const char *routine, __u32 ecx);

/* Traps (traps.c) */

struct traps {
	int faults;		/* each skips an instruction of two bytes */
	int fault_vector;
	int pmis;
	int pmi_vector;
	const char *pmi_ip;	/* of the first */
	__u32 pmi_ecx, pmi_esi;
};

extern struct traps traps;
extern const char stubs[];

void set_up_traps(void);

/* Routines of known length (start.S, routines.S) */

#define INTERRUPTS_ON	0x200

/* Run @routine with @ecx, in ring 0 or 3, until it raises VECTOR_LEAVE. */
void run(const char *routine, __u32 ecx, int ring, __u32 eflags);

extern const char loop[], nops[], each_branch[], faulting[], strings[], reads_pmc[];
extern const char timed_loop[], armed_nops[], armed_nops_start[], armed_halt[];
extern const char armed_halt_end[], armed_sti[], armed_sti_end[];
extern const char walk[], walk_one_set[], fill[], branches_on_bits[], jumps_on_bits[];
extern __u32 readings[2];

/* Tests (main.c) */

struct test {
	const char *name;
	bool (*applies)(void);
	void (*run)(void);
};

extern const struct test __start_tests[], __stop_tests[];

#define TEST(id, condition)						\
	static void test_##id(void);					\
	static bool applies_##id(void) { return (condition); }		\
	static const struct test entry_##id				\
		__attribute__((__used__, __section__("tests"))) = {	\
		#id, applies_##id, test_##id				\
	};								\
	static void test_##id(void)

void check_equal(int line, const char *text, __u64 got, __u64 wanted);
void check_gp(int line, const char *text);

#define CHECK_EQ(got, wanted)	check_equal(__LINE__, #got, got, wanted)

void check_range(int line, const char *text, __u64 got, __u64 least, __u64 most);

#define CHECK_RANGE(got, least, most)	check_range(__LINE__, #got, got, least, most)

/* A fault that no such check claims fails the test. */
#define CHECK_GP(call)		((void)(call), check_gp(__LINE__, #call))

#endif /* __ASSEMBLER__ */
#endif /* BARE_H */
