/* SPDX-License-Identifier: GPL-2.0 */
/* The ways in: from the boot loader, from a trap, and from a routine. */
#include "bare.h"

#define MULTIBOOT_MAGIC		0x1badb002
#define MULTIBOOT_CMDLINE	16
#define TSS_SELECTOR		0x28
#define TSS_BYTES		104
#define STACK_BYTES		8192

/* What follows PUSHA in a trap frame: vector, error code, and the CPU's part. */
#define FRAME_EXTRA		8

	.text
	.long	MULTIBOOT_MAGIC, 0, -MULTIBOOT_MAGIC

	.globl	_start
_start:
	mov	$stack, %esp
	pushl	MULTIBOOT_CMDLINE(%ebx)
	mov	$tss, %eax
	mov	%ax, tss_descriptor + 2
	shr	$16, %eax
	mov	%al, tss_descriptor + 4
	lgdt	gdt_pointer
	ljmp	$KERNEL_CS, $1f
1:	mov	$KERNEL_DS, %eax
	mov	%eax, %ss
	mov	$USER_DS, %eax
	mov	%eax, %ds
	mov	%eax, %es
	mov	$TSS_SELECTOR, %eax
	ltr	%ax
	call	start

	.globl	run
run:
	pusha
	mov	%esp, caller_stack
	lea	36(%esp), %ebp
	mov	4(%ebp), %ecx
	mov	$KERNEL_CS, %eax
	cmpl	$0, 8(%ebp)
	je	1f
	mov	$USER_CS, %eax
	push	$USER_DS
	push	$user_stack
1:	pushl	12(%ebp)
	push	%eax
	pushl	(%ebp)
	iret

leave_routine:
	mov	caller_stack, %esp
	popa
	ret

enter_trap:
	pusha
	push	%esp
	call	trap
	pop	%eax
	popa
	add	$FRAME_EXTRA, %esp
	iret

	.balign	STUB_BYTES
	.globl	stubs
stubs:
	vector = 0
	.rept	VECTORS
	.if	vector == VECTOR_LEAVE
	jmp	leave_routine
	.else
	.if	vector != VECTOR_GP
	push	$0
	.endif
	push	$vector
	jmp	enter_trap
	.endif
	.balign	STUB_BYTES
	vector = vector + 1
	.endr

	.data
	.balign	8
gdt:
	.quad	0
	.quad	0x00cf9a000000ffff, 0x00cf92000000ffff	/* flat, ring 0 */
	.quad	0x00cffa000000ffff, 0x00cff2000000ffff	/* flat, ring 3 */
tss_descriptor:
	.quad	0x0000890000000000 + TSS_BYTES - 1
gdt_pointer:
	.word	. - gdt - 1
	.long	gdt
tss:
	.long	0, trap_stack, KERNEL_DS
	.org	tss + TSS_BYTES

	.bss
	.balign	4096
caller_stack:
	.skip	STACK_BYTES
stack:
	.skip	STACK_BYTES
trap_stack:
	.skip	STACK_BYTES
user_stack:

	.section .note.GNU-stack, "", @progbits
