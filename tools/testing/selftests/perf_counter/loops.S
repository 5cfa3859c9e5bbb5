/* SPDX-License-Identifier: GPL-2.0 */
/* Loops of known length, for 64 and 32 bits; see helpers.h. */
#include <asm/unistd.h>

#define IOC_ENABLE	0x2400
#define IOC_DISABLE	0x2401

	.text
	.globl	spin, spin_loop, spin_loop_end
	.globl	spin_enabled, spin_enabled_loop, spin_enabled_loop_end

	.type	spin, @function
	.type	spin_enabled, @function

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

#endif

	.section .note.GNU-stack, "", @progbits
