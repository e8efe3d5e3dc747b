// SPDX-License-Identifier: GPL-2.0
/*
 * The probe of signal delivery.
 *
 * Context:  the task that takes the signal, under its signal lock.
 */
#include <linux/sched/signal.h>
#include <uapi/linux/audit.h>

#include "probe/probes.h"
#include "stream/stream.h"

static void describe_denial(struct st_rec_signal *record, const struct kernel_siginfo *info)
{
	record->h.flags = info->si_arch & __AUDIT_ARCH_64BIT ? 0 : ST_SIGNAL_COMPAT;
	record->status = info->si_syscall;
	record->address = (__force unsigned long)info->si_call_addr;
}

static void describe_signal(struct st_rec_signal *record, const struct kernel_siginfo *info)
{
	int signo = record->signo;

	record->code = info->si_code;
	if (info->si_code == SI_USER || info->si_code == SI_TKILL || info->si_code == SI_QUEUE ||
	    signo == SIGCHLD)
		record->sender_pid = info->si_pid;
	if (info->si_code <= SI_USER || info->si_code >= SI_KERNEL)
		return;
	if (signo == SIGCHLD)
		record->status = info->si_status;
	else if (signo == SIGSEGV || signo == SIGBUS || signo == SIGILL || signo == SIGFPE)
		record->address = (__force unsigned long)info->si_addr;
	else if (signo == SIGSYS)
		describe_denial(record, info);
}

void st_on_signal(void *unused, int signo, struct kernel_siginfo *info, struct k_sigaction *action)
{
	struct st_rec_signal record = { .h.type = ST_REC_SIGNAL, .signo = signo };
	struct st_thread *thread;
	struct st_task *t;

	st_probe_guard();
	t = st_current();
	/* That is how an exit reaches a process's other threads; EXIT tells of a real SIGKILL. */
	if (!t || signo == SIGKILL)
		return;
	if ((unsigned long)info > (unsigned long)SEND_SIG_PRIV)
		describe_signal(&record, info);
	st_task_for_each_thread(thread, t) {
		if (thread->events & ST_EVENTS_SIGNALS) {
			thread->stream->signal = record;
			st_post(thread, ST_JOB_SIGNAL, ST_CTX_LOCKED);
		}
	}
}
