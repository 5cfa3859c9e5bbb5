// SPDX-License-Identifier: GPL-2.0
/*
 * Random numbers.
 *
 * The kernel mixes its own build and the timing of interrupts into whatever seed
 * it is given. A repeatable run therefore takes getrandom() away from it, or an
 * unrelated change would give a program's hash tables other keys.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/random.h>
#include <linux/seccomp.h>

#include "init.h"

#define GETRANDOM_X86_64	318
#define GETRANDOM_I386		355
#define KNOWN_FLAGS		(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE)

static int listener = -1, source;

/*
 * The guest has no source of its own. Until it is seeded getrandom() waits or
 * fails, and a program that falls back on something else has another count.
 * A kernel that counted as seeded before a snapshot would not use the seed unasked.
 */
void random_seed_kernel(const uint8_t *seed)
{
	struct {
		int bits, bytes;
		uint8_t data[SEED_BYTES];
	} entropy = { .bits = 8 * SEED_BYTES, .bytes = SEED_BYTES };
	int fd = open("/dev/urandom", O_WRONLY);

	memcpy(entropy.data, seed, SEED_BYTES);
	if (ioctl(fd, RNDADDENTROPY, &entropy) || ioctl(fd, RNDRESEEDCRNG))
		die("cannot seed /dev/urandom");
	close(fd);
}

/* Return a descriptor that is readable when a descendant waits in getrandom(). */
int random_take_over(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_I386, 2, 0),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, GETRANDOM_X86_64, 2, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, GETRANDOM_I386, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };

	source = open(CHANNEL "/random", O_RDONLY | O_CLOEXEC);
	listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			   &filter);
	if (source < 0 || listener < 0)
		die("cannot fix the random numbers");
	return listener;
}

/* Return how many bytes were written, which is too few at a bad address. */
static size_t fill(pid_t pid, uintptr_t address, size_t size)
{
	static char bytes[64 * 1024];
	size_t done = 0;

	while (done < size) {
		ssize_t more = read(source, bytes, MIN(size - done, sizeof(bytes)));

		if (more <= 0)
			die("cannot get random numbers from the host");
		more = process_vm_writev(pid, &(struct iovec){ bytes, more }, 1,
					 &(struct iovec){ (void *)(address + done), more }, 1, 0);
		if (more <= 0)
			break;
		done += more;
	}
	return done;
}

/* Either ioctl fails if a signal has ended the call meanwhile. */
static void answer(void)
{
	struct seccomp_notif call = {};
	struct seccomp_notif_resp reply = {};

	if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
		return;
	reply.id = call.id;
	if ((uint32_t)call.data.args[2] & ~KNOWN_FLAGS) {
		reply.error = -EINVAL;
	} else {
		reply.val = fill(call.pid, call.data.args[0], call.data.args[1]);
		reply.error = call.data.args[1] && !reply.val ? -EFAULT : 0;
	}
	ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

void random_answer_calls(void)
{
	struct pollfd calls = { .fd = listener, .events = POLLIN };

	while (listener >= 0 && poll(&calls, 1, 0) > 0 && calls.revents & POLLIN)
		answer();
}
