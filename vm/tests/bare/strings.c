// SPDX-License-Identifier: GPL-2.0
/* REP strings, which the emulator does in bulk, against one element at a time. */
#include "bare.h"

#define BYTES	(4 * 4096)

static __u8 bulk[BYTES], single[BYTES];

struct registers {
	__u8 *esi, *edi;
	__u32 ecx;
};

/* Offsets in bytes, and counts of elements of four bytes */
static const struct string {
	int from, to, count;
	bool backwards;
} cases[] = {
	{ 0,	8192, 1,    false },
	{ 0,	8192, 2000, false },
	{ 4093,	9001, 1200, false },
	{ 100,	104,  2000, false },
	{ 104,	100,  2000, false },
	{ 101,	100,  2000, false },
	{ 5000,	9000, 1000, true },
};

#define DIRECTION	"test %3, %3; jz 1f; std; 1: "

static void move(struct registers *r, const struct string *string, __u32 value)
{
	asm volatile(DIRECTION "rep movsl; cld" : "+S"(r->esi), "+D"(r->edi), "+c"(r->ecx)
		     : "q"(string->backwards), "a"(value) : "memory", "cc");
}

static void store(struct registers *r, const struct string *string, __u32 value)
{
	asm volatile(DIRECTION "rep stosl; cld" : "+S"(r->esi), "+D"(r->edi), "+c"(r->ecx)
		     : "q"(string->backwards), "a"(value) : "memory", "cc");
}

static void check(void (*rep)(struct registers *, const struct string *, __u32),
		  const struct string *string, __u32 value)
{
	struct registers b = { bulk + string->from, bulk + string->to, string->count };
	struct registers s = { single + string->from, single + string->to, 0 };
	int differences = 0;

	for (int i = 0; i < BYTES; i++) {
		bulk[i] = i % 251;
		single[i] = i % 251;
	}
	rep(&b, string, value);
	for (int i = 0; i < string->count; i++) {
		s.ecx = 1;
		rep(&s, string, value);
	}

	for (int i = 0; i < BYTES; i++)
		differences += bulk[i] != single[i];
	CHECK_EQ(differences, 0);
	CHECK_EQ(b.esi - bulk, s.esi - single);
	CHECK_EQ(b.edi - bulk, s.edi - single);
	CHECK_EQ(b.ecx, 0);
}

TEST(rep_strings, true)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++) {
		check(move, &cases[i], 0);
		check(store, &cases[i], 0);
		check(store, &cases[i], 0x11223344);
	}
}
