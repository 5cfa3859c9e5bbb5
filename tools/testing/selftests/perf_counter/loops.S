/* SPDX-License-Identifier: GPL-2.0 */
/* Loops of known length, for 64 and 32 bits; see helpers.h. */
#include <asm/unistd.h>

#define IOC_ENABLE	0x2400
#define IOC_DISABLE	0x2401
#define THREAD_FLAGS	0x10f00	/* CLONE_ VM, FS, FILES, SIGHAND and THREAD */

	.text
	.globl	spin, spin_loop, spin_loop_end
	.globl	spin_enabled, spin_enabled_loop, spin_enabled_loop_end
	.globl	spin_tree, relay, act

	.type	spin_tree, @function
	.type	relay, @function
	.type	act, @function
	.type	spin, @function
	.type	spin_enabled, @function

/* The token lies on top of the stack. */
.macro RELAY from, to, turns, arg0, arg1, stack, enter_kernel
1:	mov	\from, \arg0
	mov	\stack, \arg1
	mov	$1, %edx
	mov	$__NR_read, %eax
	\enter_kernel
	mov	\turns, %eax
2:	dec	%eax
	jnz	2b
	mov	\to, \arg0
	mov	$__NR_write, %eax
	\enter_kernel
	jmp	1b
.endm

#ifdef __x86_64__

spin:
	push	%rbp
	mov	%rsp, %rbp
spin_loop:
	dec	%rdi
	jnz	spin_loop
spin_loop_end:
	pop	%rbp
	ret
	.size	spin, . - spin

spin_enabled:
	push	%rbp
	mov	%rsp, %rbp
	mov	%rsi, %r8
	mov	$IOC_ENABLE, %esi
	mov	$__NR_ioctl, %eax
	syscall
spin_enabled_loop:
	dec	%r8
	jnz	spin_enabled_loop
spin_enabled_loop_end:
	mov	$IOC_DISABLE, %esi
	mov	$__NR_ioctl, %eax
	syscall
	pop	%rbp
	ret
	.size	spin_enabled, . - spin_enabled

relay:
	push	%rbp
	mov	%edi, %r8d
	mov	%esi, %r9d
	mov	%rdx, %r10
	RELAY	%r8d, %r9d, %r10d, %edi, %rsi, %rsp, syscall
	.size	relay, . - relay

#define SYSCALL		syscall
#define ARG0		%edi
#define ARG1		%esi
#define PROCESSES	%r12
#define THREADS		%r13
#define THREADS_LEFT	%r14
#define TURNS		%r15

spin_tree:
	mov	%rsi, PROCESSES
	mov	%rdx, THREADS
	mov	%rcx, TURNS

#else

spin:
	push	%ebp
	mov	%esp, %ebp
	mov	8(%ebp), %eax
spin_loop:
	dec	%eax
	jnz	spin_loop
spin_loop_end:
	pop	%ebp
	ret
	.size	spin, . - spin

spin_enabled:
	push	%ebp
	mov	%esp, %ebp
	push	%ebx
	mov	8(%ebp), %ebx
	mov	12(%ebp), %edx
	mov	$IOC_ENABLE, %ecx
	mov	$__NR_ioctl, %eax
	int	$0x80
spin_enabled_loop:
	dec	%edx
	jnz	spin_enabled_loop
spin_enabled_loop_end:
	mov	$IOC_DISABLE, %ecx
	mov	$__NR_ioctl, %eax
	int	$0x80
	pop	%ebx
	pop	%ebp
	ret
	.size	spin_enabled, . - spin_enabled

relay:
	mov	4(%esp), %esi
	mov	8(%esp), %edi
	mov	12(%esp), %ebp
	RELAY	%esi, %edi, %ebp, %ebx, %ecx, %esp, "int $0x80"
	.size	relay, . - relay

#define SYSCALL		int $0x80
#define ARG0		%ebx
#define ARG1		%ecx
#define PROCESSES	%edx
#define THREADS		%esi
#define THREADS_LEFT	%edi
#define TURNS		%ebp

spin_tree:
	mov	4(%esp), ARG0
	mov	8(%esp), PROCESSES
	mov	12(%esp), THREADS
	mov	16(%esp), TURNS

#endif

	/* Nothing from here on touches memory, so the threads need no stacks. */
	mov	$IOC_ENABLE, ARG1
	mov	$__NR_ioctl, %eax
	SYSCALL
.Lprocess:
	mov	THREADS, THREADS_LEFT		/* 1 for each process */
.Lthread:
	mov	$THREAD_FLAGS, ARG0		/* 8 for each thread, and 2 in it */
	xor	ARG1, ARG1
	mov	$__NR_clone, %eax
	SYSCALL
	test	%eax, %eax
	jz	.Lwork
	dec	THREADS_LEFT
	jnz	.Lthread

	dec	PROCESSES			/* 2 for each process */
	jz	.Lwork

	mov	$__NR_fork, %eax		/* 4 for each fork, and 2 in the child */
	SYSCALL
	test	%eax, %eax
	jz	.Lprocess
.Lwork:
	dec	TURNS				/* the loop and 3 for each task */
	jnz	.Lwork
	xor	ARG0, ARG0
	mov	$__NR_exit, %eax
	SYSCALL
	.size	spin_tree, . - spin_tree

/* The fields of struct actor, which are longs. The token goes in the first. */
#define FIELD(n)	(n * __SIZEOF_LONG__)(ACTOR)

#ifdef __x86_64__
#define ACTOR	%rbx
#define BUFFER	%rsi
#define RESULT	%rax
act:
	mov	%rdi, ACTOR
#else
#define ACTOR	%ebp
#define BUFFER	%ecx
#define RESULT	%eax
act:
	mov	4(%esp), ACTOR
#endif
	/* This uses no stack either. */
1:	mov	FIELD(1), ARG0
	mov	ACTOR, BUFFER
	mov	$1, %edx
	mov	$__NR_read, %eax
	SYSCALL

	mov	FIELD(4), ARG0			/* 4 up to the call */
	xor	ARG1, ARG1
	mov	FIELD(3), RESULT
	SYSCALL

	test	%eax, %eax			/* the loop and 15 after it */
	cmovz	FIELD(6), ACTOR
	mov	RESULT, FIELD(7)
	mov	FIELD(5), RESULT
2:	dec	%eax
	jnz	2b
	mov	FIELD(2), ARG0
	mov	ACTOR, BUFFER
	mov	$1, %edx
	mov	$__NR_write, %eax
	SYSCALL
	jmp	1b
	.size	act, . - act

	.section .note.GNU-stack, "", @progbits
