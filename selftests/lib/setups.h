/* SPDX-License-Identifier: GPL-2.0 */
/* Things for a workload to run in, or to wait on. */
#ifndef SELFTESTS_SETUPS_H
#define SELFTESTS_SETUPS_H

#include <unistd.h>

#include "testlib.h"

#define T_CGROUP_ROOT "/sys/fs/cgroup"

/* A new cgroup, with "controller" enabled in it unless that is NULL. Remove it with rmdir(). */
char *t_cgroup_new(const char *parent, const char *controller);
void t_cgroup_set(const char *cgroup, const char *file, const char *value);
void t_cgroup_move(const char *cgroup, pid_t pid);

/* Two connected sockets on the loopback address of AF_INET or AF_INET6. */
void t_socket_pair(int family, int type, int pair[2]);
/* A socket bound to a free loopback port; a stream socket also listens. */
int t_socket_bound(int family, int type);
/* A new socket, connected to the address of "server". */
int t_socket_to(int server, int type);
int t_port(int socket);
/* Globs for the names that the module should give. */
char *t_socket_glob(int socket);
char *t_inode_glob(const char *prefix, int fd);

/* A page that blocks whoever touches it, until "*release" is closed by all who have it. */
void *t_stuck_page(int *release);
/* A file of this size, on the disk and not in the page cache. */
char *t_cold_file(size_t size);

/* Starts the tool, as the only watch beside the machine-wide one. Returns when it watches, or ends. */
struct t_run t_start_watching(const char *const argv[]);

/* A child that sleeps until it is killed. */
pid_t t_sleeper(void);
/* Makes calls that nothing else in a test makes, so that they can be counted. */
void t_call_getpgid(long times);

/* A child that makes as many of those calls as it is told to, whenever it is. */
struct t_worker {
	pid_t pid;
	int orders, done;
};

struct t_worker t_worker_new(void);
/* Returns when the calls are made. */
void t_order(struct t_worker worker, long times);

/* Runs the statements in a child, and waits until it has ended. Gives the child's pid. */
#define T_IN_CHILD(...) ({					\
	pid_t child = t_fork();					\
								\
	if (!child) {						\
		__VA_ARGS__;					\
		_exit(0);					\
	}							\
	t_reap_ok(child);					\
	child;							\
})
void t_reap_ok(pid_t pid);

#define T_TIMES(count) for (int times_left = (count); times_left > 0; times_left--)

/* A byte through a pipe, as a go-ahead. */
void t_send(int fd);
void t_receive(int fd);

#endif
