// SPDX-License-Identifier: GPL-2.0
/*
 * usage: io_random SEED STEPS
 * Opens, dups, closes, forks, execs and transfers at random, over few numbers and
 * few files so that both are reused all the time. See io_ledger.h.
 */
#include <sys/sendfile.h>

#include "io_ledger.h"

#define FIRST_FD 3
#define SLOTS 8
#define FILES 6
#define FILE_SIZE 8192
#define MAX_TRANSFER 3000

/* What each number refers to, by the workload's own account. An empty type is unused. */
static struct file slots[SLOTS];
static bool cloexec[SLOTS];
static unsigned int seed;
static int steps;

static int pick(int range)
{
	return rand_r(&seed) % range;
}

static bool in_use(const struct file *file)
{
	return file->type[0];
}

static bool on_disk(const struct file *file)
{
	return !strcmp(file->type, "disk");
}

static int free_slots(void)
{
	int count = 0;

	for (int i = 0; i < SLOTS; i++)
		count += !in_use(&slots[i]);
	return count;
}

static void place(struct file file, int fd, bool closes_on_exec)
{
	require(fd >= FIRST_FD && fd < FIRST_FD + SLOTS);
	file.fd = fd;
	slots[fd - FIRST_FD] = file;
	cloexec[fd - FIRST_FD] = closes_on_exec;
}

static void open_something(void)
{
	bool closes = pick(2);
	struct file ends[2];
	char leaf[32];

	if (free_slots() >= 2 && !pick(3)) {
		if (pick(2))
			open_pipe(ends, O_NONBLOCK | (closes ? O_CLOEXEC : 0));
		else
			open_socketpair(ends, SOCK_STREAM | SOCK_NONBLOCK |
					(closes ? SOCK_CLOEXEC : 0));
		place(ends[1], ends[1].fd, closes);
	} else {
		sprintf(leaf, "random.%d", pick(FILES));
		ends[0] = open_disk(leaf, O_RDWR | (closes ? O_CLOEXEC : 0));
	}
	place(ends[0], ends[0].fd, closes);
}

static void settle(const struct file *file, enum ledger_op op, long result)
{
	note(file, result < 0 ? FAILED : op, result < 0 ? errno : result);
}

static void transfer(const struct file *f, const struct file *other)
{
	size_t size = pick(MAX_TRANSFER);
	struct iovec halves[] = { { buffer, size / 2 }, { buffer, size - size / 2 } };
	off_t from = pick(FILE_SIZE), to = pick(FILE_SIZE);
	long moved;

	switch (pick(7)) {
	case 0:
		return settle(f, READ, read(f->fd, buffer, size));
	case 1:
		return settle(f, WROTE, write(f->fd, buffer, size));
	case 2:
		return settle(f, READ, preadv(f->fd, halves, 2, from));
	case 3:
		return settle(f, WROTE, writev(f->fd, halves, 2));
	case 4:
		return settle(f, WROTE, pwrite(f->fd, buffer, size, to));
	}
	if (!on_disk(f) || !on_disk(other) || !strcmp(f->name, other->name))
		return;
	moved = pick(2) ? sendfile(other->fd, f->fd, &from, size) :
			  copy_file_range(f->fd, &from, other->fd, &to, size, 0);
	COPIES(f, other, moved, moved < 0 ? 0 : moved);
}

/* The new image learns the table from its arguments: a type and a name for each slot. */
static void exec_self(void)
{
	char seed_text[16], steps_text[16];
	char *argv[3 + 2 * SLOTS + 1] = { "io_random", seed_text, steps_text };

	sprintf(seed_text, "%u", seed);
	sprintf(steps_text, "%d", steps);
	for (int i = 0; i < SLOTS; i++) {
		argv[3 + 2 * i] = cloexec[i] ? "" : slots[i].type;
		argv[4 + 2 * i] = slots[i].name;
	}
	require(execv("/proc/self/exe", argv) == 0);
}

static void fork_child(void)
{
	int share = pick(steps / 8 + 1);
	pid_t pid = fork();

	require(pid >= 0);
	if (!pid) {
		seed = ~seed;
		steps = share;
		return;
	}
	steps -= share;
	await_child(pid);
}

static void step(void)
{
	struct file *f = &slots[pick(SLOTS)];
	int other = pick(SLOTS), dice = pick(200);

	if (!in_use(f)) {
		open_something();
	} else if (dice < 1) {
		exec_self();
	} else if (dice < 4) {
		fork_child();
	} else if (dice < 30) {
		close_file(f);
		f->type[0] = '\0';
	} else if (dice < 45 && f != &slots[other]) {
		place(*f, dup3(f->fd, FIRST_FD + other, dice % 2 ? O_CLOEXEC : 0), dice % 2);
	} else if (dice < 55 && free_slots()) {
		place(*f, dup(f->fd), false);
	} else {
		transfer(f, &slots[other]);
	}
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 3 + 2 * SLOTS)
		errx(2, "usage: io_random SEED STEPS");
	case_name = "random";
	seed = strtoul(argv[1], NULL, 10);
	steps = (int)strtol(argv[2], NULL, 10);
	signal(SIGPIPE, SIG_IGN);
	if (argc == 3)
		require(syscall(SYS_close_range, FIRST_FD, ~0U, 0) == 0);
	for (int i = 0; argc > 3 && i < SLOTS; i++) {
		slots[i].fd = FIRST_FD + i;
		name_file(&slots[i], argv[3 + 2 * i], argv[4 + 2 * i]);
	}
	while (steps-- > 0)
		step();
	return 0;
}
