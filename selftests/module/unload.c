// SPDX-License-Identifier: GPL-2.0
/* The module unloads whatever tasks are asleep in, and keeps nothing of theirs alive. */
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "kselftest_harness.h"
#include "device.h"
#include "setups.h"

#define ALL_EVENTS (ST_EVENTS_PROCESS | ST_EVENTS_STATE | ST_EVENTS_CALLS | ST_EVENTS_MAPS)

enum sleep { PIPE, SOCKET, POLL, FUTEX, FLOCK, FIFO, FAULT, CHILD, STOPPED, SLEEPS };

/* The files are new to the module, and are waited on before it has had a chance to name them. */
static void sleep_in(enum sleep kind, const char *folder)
{
	const char *path = t_format("%s/%d", folder, kind);
	int ends[2];
	char byte;

	switch (kind) {
	case PIPE:
		t_must(pipe(ends));
		_exit(read(ends[0], &byte, 1) != -1);
	case SOCKET:
		_exit(accept(t_socket_bound(AF_INET, SOCK_STREAM), NULL, NULL) != -1);
	case POLL:
		_exit(poll(NULL, 0, -1) != -1);
	case FUTEX:
		_exit(syscall(SYS_futex, &(int){ 0 }, FUTEX_WAIT, 0, NULL) != -1);
	case FLOCK:
		t_must(flock(creat(path, 0600), LOCK_EX));
		_exit(flock(open(path, O_RDONLY), LOCK_EX) != -1);
	case FIFO:
		t_must(mkfifo(path, 0600));
		_exit(open(path, O_RDONLY) != -1);
	case FAULT:
		signal(SIGUSR1, _exit);
		_exit(*(_Atomic char *)t_stuck_page(ends));
	case CHILD:
		t_sleeper();
		_exit(wait(NULL) != -1);
	default:
		_exit(raise(SIGSTOP));
	}
}

static bool is_asleep(pid_t pid, enum sleep kind)
{
	/* A parent first polls until its own child sleeps. */
	return t_task_state(pid) == (kind == STOPPED ? 'T' : 'S') &&
	       (kind != CHILD || t_task_syscall(pid) == SYS_wait4);
}

FIXTURE(sleepers) { };
FIXTURE_VARIANT(sleepers) { const char *parameters; };
FIXTURE_VARIANT_ADD(sleepers, all) { "watch=all" };
FIXTURE_VARIANT_ADD(sleepers, time) { "watch=time" };
FIXTURE_SETUP(sleepers) { t_module_load(variant->parameters); }
FIXTURE_TEARDOWN(sleepers) { }

TEST_F(sleepers, do_not_hold_the_module)
{
	const char *folder = t_scratch();
	pid_t pids[SLEEPS];

	t_interrupt_on(SIGUSR1);
	for (int i = 0; i < SLEEPS; i++) {
		pids[i] = t_fork();
		if (!pids[i])
			sleep_in(i, folder);
	}
	for (int i = 0; i < SLEEPS; i++)
		t_wait_until(is_asleep(pids[i], i));
	/* Some other task may be on its way out of a filesystem, but not for long. */
	t_module_unload();

	/* They come back to a kernel that no longer has the module's code. */
	for (int i = 0; i < SLEEPS; i++) {
		t_must(kill(pids[i], i == STOPPED ? SIGCONT : SIGUSR1));
		EXPECT_EQ(i == FAULT ? SIGUSR1 : 0, t_reap(pids[i]));
	}
}

TEST(what_is_open_holds_the_module)
{
	struct st_ring_page *ring;
	pid_t pid = getpid();
	int fd;

	t_module_load("watch=none");
	fd = t_must(open(T_TABLES "tasks", O_RDONLY));
	EXPECT_EQ(-EWOULDBLOCK, t_module_try_unload());
	close(fd);

	fd = t_watch((struct st_config){
		.scope = ST_SCOPE_PIDS, .pids = (uintptr_t)&pid, .pid_count = 1,
		.events = ST_EVENTS_PROCESS, .ring_size = ST_RING_MIN,
	});
	EXPECT_EQ(-EWOULDBLOCK, t_module_try_unload());
	ring = t_ring_map(fd, 0, ST_RING_MIN);
	close(fd);
	EXPECT_EQ(-EWOULDBLOCK, t_module_try_unload());
	EXPECT_EQ(0, ring->tail);
	munmap(ring, getpagesize() + 2 * ST_RING_MIN);
	t_module_unload();
	EXPECT_EQ(-1, access(T_TABLES, F_OK));
	EXPECT_EQ(-1, access(T_DEVICE, F_OK));
}

static void copy_program(const char *to)
{
	size_t size;
	const char *bytes = t_read_file(t_workload("storm"), &size);
	int fd = t_must(creat(to, 0755));

	t_must(write(fd, bytes, size));
	close(fd);
}

/* Files, a working directory, a program and so an address space, all on one mount. */
TEST(nothing_is_pinned)
{
	const char *folder = t_scratch(), *program = t_format("%s/storm", folder);
	int watch;

	t_module_load("");
	watch = t_watch((struct st_config){
		.scope = ST_SCOPE_ALL, .collect = ST_COLLECT_PAGES, .events = ALL_EVENTS,
		.ring_size = 4U << 20,
	});
	t_must(unshare(CLONE_NEWNS));
	t_must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	t_must(mount("test", folder, "tmpfs", 0, NULL));
	copy_program(program);
	T_IN_CHILD(t_must(chdir(folder)); t_must(execl(program, program, "exit", NULL)));
	t_must(umount(folder));
	EXPECT_LT(0, t_file_io(t_watch_end(watch), getpid(), "*").write_bytes);
}

TEST(closing_a_descriptor_releases_its_file)
{
	int ends[2], pair[2];
	char byte;

	if (!t_module_loaded())
		t_module_load("");
	t_must(pipe2(ends, O_NONBLOCK));
	t_must(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair));
	t_send(ends[1]);
	t_send(pair[1]);
	close(ends[1]);
	close(pair[1]);
	t_receive(ends[0]);
	t_receive(pair[0]);
	EXPECT_EQ(0, read(ends[0], &byte, 1));
	EXPECT_EQ(0, read(pair[0], &byte, 1));
}

T_MAIN(NULL)
