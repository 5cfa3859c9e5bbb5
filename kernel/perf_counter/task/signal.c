// SPDX-License-Identifier: GPL-2.0
#include <linux/fs.h>
#include <linux/poll.h>
#include <linux/sched/signal.h>

#include "sample/notify.h"
#include "sample/request.h"
#include "task/signal.h"

struct target {
	int signo;		/* 0 if O_ASYNC is off */
	int fd;
	bool is_us;		/* F_SETOWN names the current thread or process */
};

/* What F_SETSIG and F_SETOWN have chosen for the output of @counter. */
static struct target target_of(const struct perf_counter *counter)
{
	struct fasync_struct *fasync;
	struct fown_struct *owner;
	struct target target = { };
	struct pid *pid;

	rcu_read_lock();
	fasync = READ_ONCE(output_of(counter)->sample.fasync);
	if (!fasync)
		goto out;

	read_lock_irq(&fasync->fa_lock);
	if (fasync->fa_file) {
		owner = file_f_owner(fasync->fa_file);
		pid = owner ? READ_ONCE(owner->pid) : NULL;
		target.signo = (owner ? READ_ONCE(owner->signum) : 0) ?: SIGIO;
		target.fd = fasync->fa_fd;
		target.is_us = pid == task_pid(current) || pid == task_tgid(current);
	}
	read_unlock_irq(&fasync->fa_lock);
out:
	rcu_read_unlock();
	return target;
}

/* Only the current thread changes its own pointer. */
static struct sighand_struct *own_sighand(void)
{
	return rcu_dereference_protected(current->sighand, true);
}

static __sighandler_t handler_of(int signo)
{
	return READ_ONCE(own_sighand()->action[signo - 1].sa.sa_handler);
}

/* Has the signal a handler now, or has it had one? */
static bool note_handler(struct perf_counter *counter, int signo)
{
	if (READ_ONCE(counter->lifetime.signal_handled))
		return true;
	if (handler_of(signo) == SIG_DFL)
		return false;

	WRITE_ONCE(counter->lifetime.signal_handled, true);
	return true;
}

/* Send the current thread @nr signals. The last says so if the allowance has run out. */
void perf_counter_signal_self(struct perf_counter *counter, unsigned int nr, bool hang_up)
{
	struct target target = target_of(counter);
	int signo = target.signo;
	struct kernel_siginfo info;

	/* A child of vfork() blocks signals, resets their handlers, and unblocks them. */
	if (!signo || (note_handler(counter, signo) &&
		       (handler_of(signo) == SIG_DFL || current->vfork_done)))
		return;

	while (nr--) {
		bool last = !nr && hang_up;
		__poll_t band = last ? EPOLLHUP | EPOLLERR : EPOLLIN | EPOLLRDNORM | EPOLLMSG;

		clear_siginfo(&info);
		info.si_signo = signo;
		info.si_code = last ? POLL_HUP : POLL_IN;
		info.si_band = mangle_poll(band);
		info.si_fd = target.fd;

		/* These have codes of their own, which ours would be taken for. */
		if (signo != SIGPOLL && sig_specific_sicodes(signo))
			info.si_code = SI_SIGIO;
		if (send_sig_info(signo, &info, current))
			send_sig(SIGIO, current, 1);
	}
}

/* The current thread is forking, and its child may reset handlers before we see them. */
void perf_counter_note_handlers(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *member;
	int signo;

	for_each_in_group(member, leader) {
		if (!member->counter->event.signal_self || member->sched.enable_on_exec)
			continue;
		signo = target_of(member->counter).signo;
		if (signo)
			note_handler(member->counter, signo);
	}
}

static void discard_pending(int signo)
{
	struct sighand_struct *sighand = own_sighand();
	struct kernel_siginfo info;
	enum pid_type type;
	sigset_t others;

	sigfillset(&others);
	sigdelset(&others, signo);
	spin_lock_irq(&sighand->siglock);
	while (dequeue_signal(&others, &info, &type))
		continue;
	spin_unlock_irq(&sighand->siglock);
}

/* The current thread is alone in its process, and is about to lose its handlers by exec. */
void perf_counter_mute_signals(struct perf_counter_instance *leader)
{
	struct perf_counter_instance *member;

	for_each_in_group(member, leader) {
		struct perf_counter *counter = member->counter;
		struct target target = target_of(counter);

		if (!target.signo || member->sample.muted ||
		    !(counter->event.signal_self || target.is_us))
			continue;
		/* The first is for the new program. A blocked signal may be for a signalfd. */
		if (member->sched.enable_on_exec || !(note_handler(counter, target.signo) ||
						      sigismember(&current->blocked, target.signo)))
			continue;

		if (counter->event.signal_self)
			perf_counter_mute_thread(member);
		else
			perf_counter_mute_readers(output_of(counter));
		discard_pending(target.signo);
	}
}
