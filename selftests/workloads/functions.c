// SPDX-License-Identifier: GPL-2.0
/*
 * functions SCENE: programs for profile and locks. A function that is timed prints "NAME NANOSECONDS",
 * by its own readings of the clock. A scene that ends in a deadlock prints "stuck" before it does.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>

#include "workload.h"

#define MS 1000000LL

/* A function with a frame of its own, under its own name, that calls nothing as its last step. */
#define KEPT __attribute__((__noinline__, __optimize__("no-optimize-sibling-calls,no-ipa-icf,no-ipa-cp,no-ipa-sra")))
#define INLINED inline __attribute__((__always_inline__))

#define TIMED(function) do {					\
	long long began = now_ns();				\
								\
	function();						\
	printf(#function " %lld\n", now_ns() - began);		\
} while (0)

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER, queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t robust_lock, inheriting_lock;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t work_came = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t all_hold;

static INLINED void burn(long long ns)
{
	for (long long end = now_ns() + ns; now_ns() < end;)
		for (int i = 0; i < 200000; i++)
			__asm__ volatile("");
}

static INLINED void nap(long long ns)
{
	must(nanosleep(&(struct timespec){ ns / (1000 * MS), ns % (1000 * MS) }, NULL));
}

static INLINED void naps(long long each_ns, long long all_ns)
{
	for (long long end = now_ns() + all_ns; now_ns() < end;)
		nap(each_ns);
}

static KEPT void burn_long(void) { burn(800 * MS); }
static KEPT void burn_short(void) { burn(400 * MS); }
static KEPT void nap_once(void) { nap(300 * MS); }
static KEPT void nap_often(void) { naps(1 * MS, 600 * MS); }
static KEPT void nap_seldom(void) { naps(3 * MS, 300 * MS); }

static KEPT void read_zeros(void)
{
	static char zeros[1 << 20];
	int fd = (int)must(open("/dev/zero", O_RDONLY));

	for (long long end = now_ns() + 300 * MS; now_ns() < end;)
		must(read(fd, zeros, sizeof(zeros)));
}

static KEPT void phases(void)
{
	TIMED(burn_long);
	TIMED(nap_often);
	TIMED(burn_short);
	TIMED(nap_once);
	TIMED(nap_seldom);
	TIMED(read_zeros);
}

static _Noreturn KEPT void *burn_unawaited(void *unused)
{
	for (;;)
		burn(MS);
}

static KEPT void *burn_awaited(void *unused)
{
	burn(600 * MS);
	return NULL;
}

static KEPT void bystander(void)
{
	start_thread(burn_unawaited, NULL);
	pthread_join(start_thread(burn_awaited, NULL), NULL);
	nap_once();
}

static _Noreturn KEPT void *await_work(void *unused)
{
	prctl(PR_SET_NAME, "spare");
	pthread_mutex_lock(&queue_lock);
	for (;;)
		pthread_cond_wait(&work_came, &queue_lock);
}

static _Noreturn KEPT void *look_up(void *unused)
{
	prctl(PR_SET_NAME, "request");
	for (;; nap(5 * MS)) {
		pthread_mutex_lock(&cache_lock);
		pthread_mutex_unlock(&cache_lock);
	}
}

static _Noreturn KEPT void *read_table(void *unused)
{
	prctl(PR_SET_NAME, "reader");
	for (;; nap(5 * MS)) {
		pthread_rwlock_rdlock(&table_lock);
		pthread_rwlock_unlock(&table_lock);
	}
}

static KEPT void refresh_cache(void)
{
	pthread_mutex_lock(&cache_lock);
	nap(150 * MS);
	pthread_mutex_unlock(&cache_lock);
}

static KEPT void rewrite_table(void)
{
	pthread_rwlock_wrlock(&table_lock);
	nap(50 * MS);
	pthread_rwlock_unlock(&table_lock);
}

static KEPT void contention(void)
{
	for (int i = 0; i < 4; i++) {
		start_thread(await_work, NULL);
		start_thread(look_up, NULL);
	}
	start_thread(read_table, NULL);
	prctl(PR_SET_NAME, "refresher");
	for (int i = 0; i < 6; i++) {
		refresh_cache();
		rewrite_table();
	}
}

static void meet(void)
{
	pthread_barrier_wait(&all_hold);
}

static KEPT void *take_two(void *locks)
{
	pthread_mutex_t **pair = locks;

	pthread_mutex_lock(pair[0]);
	meet();
	pthread_mutex_lock(pair[1]);
	return NULL;
}

static KEPT void *write_then_lock(void *unused)
{
	pthread_rwlock_wrlock(&table_lock);
	meet();
	pthread_mutex_lock(&robust_lock);
	return NULL;
}

static KEPT void *lock_then_read(void *unused)
{
	pthread_mutex_lock(&inheriting_lock);
	meet();
	pthread_rwlock_rdlock(&table_lock);
	return NULL;
}

static KEPT void *lock_then_join(void *thread)
{
	pthread_mutex_lock(&robust_lock);
	meet();
	pthread_join(*(pthread_t *)thread, NULL);
	return NULL;
}

static KEPT void *only_queue(void *lock)
{
	meet();
	pthread_mutex_lock(lock);
	return NULL;
}

/*
 * Two mutexes in a cycle, and a thread behind them that is in none. Then a cycle of four, by an
 * rwlock, a robust mutex, a join and a mutex that inherits priority. The main thread goes on.
 */
static KEPT void deadlocks(void)
{
	pthread_mutex_t *forwards[] = { &cache_lock, &queue_lock }, *backwards[] = { &queue_lock, &cache_lock };
	pthread_mutexattr_t robust, inheriting;
	pthread_t joined;

	pthread_mutexattr_init(&robust);
	pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&robust_lock, &robust);
	pthread_mutexattr_init(&inheriting);
	pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&inheriting_lock, &inheriting);
	pthread_barrier_init(&all_hold, NULL, 8);
	start_thread(take_two, forwards);
	start_thread(take_two, backwards);
	start_thread(only_queue, &cache_lock);
	joined = start_thread(only_queue, &inheriting_lock);
	start_thread(lock_then_join, &joined);
	start_thread(write_then_lock, NULL);
	start_thread(lock_then_read, NULL);
	meet();
	puts("stuck");
	for (;;)
		nap(100 * MS);
}

static KEPT void lock_file(const char *name)
{
	int fd = (int)must(open(name, O_RDWR | O_CREAT, 0600));

	if (*name == 'a')
		must(flock(fd, LOCK_EX));
	else
		must(fcntl(fd, F_SETLKW, &(struct flock){ .l_type = F_WRLCK, .l_start = 10, .l_len = 10 }));
}

/* Two processes, with a flock and a POSIX lock: the kernel finds no such cycle itself. */
static KEPT void file_deadlock(void)
{
	int to_child[2], to_parent[2];
	bool child;

	must(pipe(to_child));
	must(pipe(to_parent));
	child = !must_fork();
	must(prctl(PR_SET_PDEATHSIG, SIGKILL));
	lock_file(child ? "a.lock" : "b.lock");
	must(write(child ? to_parent[1] : to_child[1], "", 1));
	must(read(child ? to_child[0] : to_parent[0], &(char){ 0 }, 1));
	puts("stuck");
	lock_file(child ? "b.lock" : "a.lock");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "phases", phases }, { "bystander", bystander }, { "contention", contention }, { "deadlocks", deadlocks },
		{ "file-deadlock", file_deadlock },
	};

	setlinebuf(stdout);
	for (size_t i = 0; argc == 2 && i < COUNT(scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return 0;
		}
	}
	errx(EXIT_BROKEN, "usage: functions SCENE");
}
