// SPDX-License-Identifier: GPL-2.0
/* The module's classifier, which is a pure function, against signs that were seen in kernels. */
#include "kselftest_harness.h"

#include "../../kmod/peek/classify.c" /* NOLINT(bugprone-suspicious-include): it is no library */

#define CALL(class, ...) .call = ST_WAIT_##class, .on = { __VA_ARGS__ }
#define ASLEEP ST_SIGN_INTERRUPTIBLE
#define CASE(what, reason, ...) { what, ST_REASON_##reason, { __VA_ARGS__ } }

static const struct {
	const char *what;
	enum st_reason reason;
	struct st_signs signs;
} cases[] = {
	CASE("futex", FUTEX, ASLEEP, CALL(FUTEX, 0)),
	CASE("flock on a disk file", FILELOCK, ASLEEP, CALL(FILELOCK, ST_ON_DISK)),
	CASE("semop", SEMAPHORE, ASLEEP, CALL(SEMAPHORE, 0)),
	CASE("nanosleep", SLEEP, ASLEEP, CALL(SLEEP, 0)),
	CASE("read of a timerfd", SLEEP, ASLEEP, CALL(READ, ST_ON_TIMER)),
	CASE("wait4", CHILD, ASLEEP, CALL(CHILD, 0)),
	CASE("vfork", CHILD, ST_SIGN_VFORK, CALL(CLONE, 0)),
	CASE("exec, for the threads that it kills", CHILD, ST_SIGN_SIBLINGS, CALL(EXEC, 0)),
	CASE("fork short of memory", OTHER, 0, CALL(CLONE, 0)),
	CASE("read of a pipe", PIPE, ASLEEP, CALL(READ, ST_ON_PIPE)),
	CASE("a pipe's mutex, if no probe saw it taken", OTHER, 0, CALL(WRITE, ST_ON_PIPE)),
	CASE("write to a terminal", TTY, ASLEEP, CALL(WRITE, ST_ON_TTY)),
	CASE("epoll", POLL, ASLEEP, CALL(POLL, ST_ON_OTHER)),
	CASE("io_uring, which calls it iowait", POLL, ASLEEP | ST_SIGN_IOWAIT, CALL(POLL, ST_ON_OTHER)),
	CASE("pause", SIGNAL, ASLEEP, CALL(SIGNAL, 0)),
	CASE("read of a signalfd", SIGNAL, ASLEEP, CALL(READ, ST_ON_SIGNALS)),
	CASE("stopped in poll", STOPPED, ST_SIGN_STOPPED, CALL(POLL, 0)),
	CASE("read of an eventfd", UWAIT_OTHER, ASLEEP, CALL(READ, ST_ON_OTHER)),
	CASE("open of a FIFO", UWAIT_OTHER, ASLEEP, CALL(OPEN, 0)),
	CASE("inode lock in write", RWSEM, ST_SIGN_LOCK, .lock = ST_REASON_RWSEM, CALL(WRITE, ST_ON_DISK)),
	CASE("mmap_lock in a fault", RWSEM, ST_SIGN_FAULT | ST_SIGN_LOCK, .lock = ST_REASON_RWSEM),
	CASE("reclaim in write", RECLAIM, ST_SIGN_RECLAIM | ST_SIGN_IOWAIT, CALL(WRITE, ST_ON_DISK)),
	CASE("a full ring after read", TRACER, ST_SIGN_TRACER, CALL(READ, ST_ON_DISK)),
	CASE("idle kernel thread", IDLE, ST_SIGN_IDLE | ASLEEP),
	CASE("unknown call", OTHER, ASLEEP, CALL(UNKNOWN, 0)),
	CASE("a driver in ioctl", OTHER, 0, CALL(FILE, ST_ON_OTHER)),
	CASE("futex that cannot be interrupted", OTHER, 0, CALL(FUTEX, 0)),
	CASE("accept", TCP, ASLEEP, CALL(FILE, ST_ON_TCP)),
	CASE("recvfrom", UDP, ASLEEP, CALL(READ, ST_ON_UDP)),
	CASE("send", UNIX, ASLEEP, CALL(WRITE, ST_ON_UNIX)),
	CASE("netlink", NET_OTHER, ASLEEP, CALL(READ, ST_ON_SOCKET)),
	CASE("cold read", READ, ST_SIGN_IOWAIT, CALL(READ, ST_ON_DISK)),
	CASE("read from FUSE", READ, ASLEEP, CALL(READ, ST_ON_DISK)),
	CASE("direct write", WRITE, ST_SIGN_IOWAIT, CALL(WRITE, ST_ON_DISK)),
	CASE("fsync's data", SYNC, ST_SIGN_IOWAIT, CALL(SYNC, ST_ON_DISK)),
	CASE("fsync's journal", SYNC, 0, CALL(SYNC, ST_ON_DISK)),
	CASE("cold stat", METADATA, ST_SIGN_IOWAIT, CALL(METADATA, 0)),
	CASE("open on FUSE", METADATA, ASLEEP, CALL(OPEN, ST_ON_DISK)),
	CASE("close on FUSE", METADATA, ASLEEP, CALL(CLOSE, ST_ON_DISK)),
	CASE("close on NFS", METADATA, 0, CALL(CLOSE, ST_ON_DISK)),
	CASE("close that lingers", TCP, ASLEEP, CALL(CLOSE, ST_ON_TCP)),
	CASE("open on a network filesystem", METADATA, 0, CALL(OPEN, 0)),
	CASE("writing too fast", DIRTY, ST_SIGN_DIRTY | ST_SIGN_IOWAIT, CALL(WRITE, ST_ON_DISK)),
	CASE("the journal's thread", DISK_OTHER, ST_SIGN_IOWAIT),
	CASE("cold mapping", FAULT, ST_SIGN_FAULT | ST_SIGN_IOWAIT),
	CASE("write from a cold mapping", FAULT, ST_SIGN_FAULT | ST_SIGN_IOWAIT, CALL(WRITE, ST_ON_TCP)),
};

TEST(each_wait_has_its_reason)
{
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		EXPECT_EQ(cases[i].reason, st_classify(&cases[i].signs))
			TH_LOG("%s", cases[i].what);
	}
}

TEST(a_copy_is_charged_to_the_end_that_held_it_up)
{
	static const struct {
		struct st_signs signs;
		enum st_reason reason;
		unsigned int side;
	} copies[] = {
		{ { ST_SIGN_IOWAIT, CALL(COPY, ST_ON_DISK, ST_ON_TCP) }, ST_REASON_READ, 0 },
		{ { ASLEEP, CALL(COPY, ST_ON_DISK, ST_ON_TCP) }, ST_REASON_TCP, 1 },
		{ { ASLEEP, CALL(COPY, ST_ON_DISK, ST_ON_PIPE) }, ST_REASON_PIPE, 1 },
		{ { ASLEEP, CALL(COPY, ST_ON_PIPE, ST_ON_DISK) }, ST_REASON_PIPE, 0 },
		{ { ST_SIGN_IOWAIT, CALL(COPY, ST_ON_PIPE, ST_ON_DISK) }, ST_REASON_WRITE, 1 },
		{ { ASLEEP, CALL(COPY, ST_ON_TCP, ST_ON_PIPE) }, ST_REASON_TCP, 0 },
		{ { ST_SIGN_IOWAIT, CALL(COPY, ST_ON_DISK, ST_ON_DISK) }, ST_REASON_READ, 0 },
		{ { ST_SIGN_DIRTY | ST_SIGN_IOWAIT, CALL(COPY, ST_ON_DISK, ST_ON_DISK) },
		  ST_REASON_DIRTY, 1 },
	};

	for (size_t i = 0; i < sizeof(copies) / sizeof(*copies); i++) {
		EXPECT_EQ(copies[i].reason, st_classify(&copies[i].signs))
			TH_LOG("copy %zu", i);
		EXPECT_EQ(copies[i].side, st_classify_side(&copies[i].signs, copies[i].reason))
			TH_LOG("copy %zu", i);
	}
}

TEST(a_poll_counts_as_the_file_that_ended_it)
{
	EXPECT_EQ(ST_REASON_PIPE, st_poll_reason(ST_ON_PIPE));
	EXPECT_EQ(ST_REASON_TTY, st_poll_reason(ST_ON_TTY));
	EXPECT_EQ(ST_REASON_TCP, st_poll_reason(ST_ON_TCP));
	EXPECT_EQ(ST_REASON_UNIX, st_poll_reason(ST_ON_UNIX));
	EXPECT_EQ(ST_REASON_POLL, st_poll_reason(ST_ON_DISK));
	EXPECT_EQ(ST_REASON_POLL, st_poll_reason(ST_ON_TIMER));
}

TEST(no_signs_make_a_blocked_task_runnable)
{
	for (unsigned int bits = 0; bits < 2 * ST_SIGN_NO_CALL; bits++) {
		for (unsigned int n = 0; n < ST_WAIT_CLASSES * ST_MEDIA; n++) {
			struct st_signs signs = {
				.flags = bits, .lock = ST_REASON_MUTEX, .call = n % ST_WAIT_CLASSES,
				.on = { n / ST_WAIT_CLASSES, bits % ST_MEDIA },
			};
			enum st_reason reason = st_classify(&signs);

			ASSERT_TRUE(reason < ST_REASONS && st_reason_blocked(reason));
		}
	}
}

TEST_HARNESS_MAIN
