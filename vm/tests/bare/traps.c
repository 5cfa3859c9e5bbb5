// SPDX-License-Identifier: GPL-2.0
/* Take faults and interrupts, and note them for the tests. */
#include <sys/io.h>

#include "bare.h"

#define APIC_EOI	0xb0
#define APIC_SPURIOUS	0xf0
#define APIC_LVT_PMI	0x340
#define APIC_LVT_LINT0	0x350
#define APIC_ENABLED	0x1ff

#define USER_INTERRUPT_GATE	0xee00

struct frame {
	__u32 edi, esi, ebp, esp, ebx, edx, ecx, eax;
	__u32 vector, error;
	const char *ip;
};

struct traps traps;

static __u32 *apic(int offset)
{
	return (__u32 *)(0xfee00000 + offset);
}

static void write_apic(int offset, __u32 value)
{
	__atomic_store_n(apic(offset), value, __ATOMIC_RELAXED);
}

__u32 read_lvt(void)
{
	return __atomic_load_n(apic(APIC_LVT_PMI), __ATOMIC_RELAXED);
}

void write_lvt(__u32 value)
{
	write_apic(APIC_LVT_PMI, value);
}

void trap(struct frame *frame)
{
	if (frame->vector != VECTOR_NMI && frame->vector != VECTOR_PMI) {
		traps.faults++;
		traps.fault_vector = frame->vector;
		frame->ip += 2;
		return;
	}
	if (!traps.pmis++) {
		traps.pmi_vector = frame->vector;
		traps.pmi_ip = frame->ip;
		traps.pmi_ecx = frame->ecx;
		traps.pmi_esi = frame->esi;
	}
	if (frame->vector == VECTOR_PMI)
		write_apic(APIC_EOI, 0);
}

void set_up_traps(void)
{
	static __u32 gates[VECTORS][2];
	__u16 pointer[] = { sizeof(gates) - 1, (__u32)gates, (__u32)gates >> 16 };

	for (int i = 0; i < VECTORS; i++) {
		__u32 entry = (__u32)stubs + i * STUB_BYTES;

		gates[i][0] = KERNEL_CS << 16 | (entry & 0xffff);
		gates[i][1] = (entry & 0xffff0000) | USER_INTERRUPT_GATE;
	}
	asm volatile("lidt %0" : : "m"(pointer) : "memory");

	/* The firmware left the timer running, through the 8259. */
	outb(0xff, 0x21);
	write_apic(APIC_LVT_LINT0, LVT_MASKED);
	write_apic(APIC_SPURIOUS, APIC_ENABLED);
}
