/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Routines of known length, for run(). The INT that ends each is an instruction
 * and a branch of the routine's own ring.
 */
#include "bare.h"

	.macro	routine name
	.globl	\name
\name:
	.endm

	.macro	done
	int	$VECTOR_LEAVE
	.endm

	.text

/* 2 * ECX + 1 instructions, ECX + 1 branches */
routine loop
	dec	%ecx
	jnz	loop
	done

/* An instruction of one byte at each address */
routine nops
	.skip	NOPS, 0x90
	done

/* 15 instructions; 12 branches, of which 5 are conditional */
routine each_branch
	xor	%ecx, %ecx
	jz	1f
1:	jnz	1f
1:	{disp32} jz 1f
1:	jecxz	1f
1:	inc	%ecx
	loop	1f
1:	jmp	1f
1:	call	2f
	mov	$1f, %eax
	jmp	*%eax
2:	ret
1:	lcall	$USER_CS, $2f
	done
2:	lret

/* 5 instructions retire, and 3 fault: one in each way that QEMU has. */
routine faulting
	xor	%ecx, %ecx
	nop
	div	%ecx
	nop
	ud2
	nop
	rdmsr
	done

/* 11 instructions, whatever ECX holds */
routine strings
	mov	%ecx, %ebx
	mov	$buffer, %edi
	rep stosb
	rep stosb
	mov	%ebx, %ecx
	mov	$buffer, %esi
	mov	%esi, %edi
	repe cmpsb
	mov	%ebx, %ecx
	rep movsb
	done

routine reads_pmc
	rdpmc
	done

/* Counter 0 before and after 2 * ECX + 3 instructions, in readings[] */
routine timed_loop
	mov	%ecx, %ebx
	xor	%ecx, %ecx
	rdpmc
	mov	%eax, readings
1:	dec	%ebx
	jnz	1b
	nop
	rdpmc
	mov	%eax, readings + 4
	done

/* Start to count ring-0 instructions with select register ECX, the WRMSR first. */
	.macro	arm
	mov	$0x5200c0, %eax
	xor	%edx, %edx
	wrmsr
	.endm

routine armed_nops
	arm
routine armed_nops_start
	.skip	NOPS, 0x90
	done

/* The third instruction halts. */
routine armed_halt
	arm
	nop
	hlt
routine armed_halt_end
	done

/* Interrupts open only after 100 instructions, and the one in STI's shadow. */
routine armed_sti
	arm
	.skip	100, 0x90
	sti
	nop
routine armed_sti_end
	nop
	done

/* Load from ECX places, @stride bytes apart, twice over. All is in one line of code. */
	.macro	walk_twice name, stride
	.balign	64
routine \name
	mov	$2, %ebx
1:	imul	$\stride, %ecx, %esi
2:	mov	FAR_MEMORY - \stride(%esi), %eax
	sub	$\stride, %esi
	jnz	2b
	dec	%ebx
	jnz	1b
	done
	.endm

	walk_twice walk, 64
	walk_twice walk_one_set, 4096

/* 3 instructions, in one line of code, that store ECX words */
	.balign	64
routine fill
	mov	$FAR_MEMORY, %edi
	rep stosl
	done

/* 1000 turns, each with @choice, which depends on EAX: a random number, masked by ECX */
	.macro	on_bits name, choice
routine \name
	mov	$1000, %ebx
	mov	%ebx, %edx
1:	imul	$1664525, %edx
	add	$1013904223, %edx
	mov	%edx, %eax
	shr	$24, %eax
	and	%ecx, %eax
	\choice
2:	nop
3:	dec	%ebx
	jnz	1b
	done
	.endm

	on_bits	branches_on_bits, "jnz 3f"
	on_bits	jumps_on_bits, "add $2f, %eax; jmp *%eax"

	.bss
	.balign	4096
	.globl	readings
readings:
	.skip	8
buffer:
	.skip	3 * 4096

	.section .note.GNU-stack, "", @progbits
