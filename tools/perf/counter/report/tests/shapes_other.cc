// SPDX-License-Identifier: GPL-2.0
/* A second local function of one name. */
void other(void);

extern "C" {
static __attribute__((__noinline__)) void helper(void)
{
	asm volatile(".globl in_second_helper; nop; in_second_helper: nop; nop; nop");
}
}

void other(void)
{
	helper();
}
