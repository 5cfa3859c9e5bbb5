/* SPDX-License-Identifier: GPL-2.0 */
/* Routines for measure(), in 64 and 32 bits. Each takes TURNS >= 1, and DATA. */
#include <asm/unistd.h>

#define IOC_ENABLE	0x2400
#define IOC_DISABLE	0x2401

#ifdef __x86_64__
#define TURNS		%r8
#define DATA		%r9
#define ROUTINE		%r10
#define REQUEST		%esi
#define SYSTEM_CALL	syscall
#else
#define TURNS		%esi
#define DATA		%edi
#define ROUTINE		%ebp
#define REQUEST		%ecx
#define SYSTEM_CALL	int $0x80
#endif

	.macro	label name
	.globl	\name
\name:
	.endm

	.macro	ioctl request
	mov	$\request, REQUEST
	mov	$__NR_ioctl, %eax
	SYSTEM_CALL
	.endm

	.macro	again name
	dec	TURNS
	jnz	\name
	ret
	.endm

	.text

label measure
#ifdef __x86_64__
	mov	%rsi, ROUTINE
	mov	%rdx, TURNS
	mov	%rcx, DATA
#else
	pusha
	mov	36(%esp), %ebx
	mov	40(%esp), ROUTINE
	mov	44(%esp), TURNS
	mov	48(%esp), DATA
#endif
	xor	%edx, %edx
	ioctl	IOC_ENABLE
	call	*ROUTINE
	ioctl	IOC_DISABLE
#ifndef __x86_64__
	popa
#endif
	ret

/* 2 instructions a turn, one of them a branch */
label loop
	again	loop
label loop_end

/* 5 a turn. The store faults in the middle of a block. */
label touch_pages
	nop
	movb	$1, (DATA)
	add	$4096, DATA
	again	touch_pages

/* 4 a turn, 2 of them branches */
label system_calls
	mov	$__NR_getpid, %eax
	SYSTEM_CALL
	again	system_calls

/* 4 a turn. QEMU starts again at an unaligned atomic, with other CPUs stopped. */
label split_locks
	nop
	lock incl (DATA)
	again	split_locks

/* 4 a turn. With a copy of itself at DATA, it writes into the block that runs. */
label rewrites
	nop
	movb	$0x90, (DATA)
	again	rewrites
label rewrites_end

	.section .note.GNU-stack, "", @progbits
