// SPDX-License-Identifier: GPL-2.0
/*
 * Images in a recording, against two other witnesses: /proc/PID/maps, and the mmap2
 * records of a dummy perf event, which cannot show an munmap.
 *
 * The subject is this program again. At each checkpoint it saves its maps and the
 * time, and makes a call that carries the checkpoint's number and a function's address.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "kselftest_harness.h"
#include "playback.h"
#include "setups.h"
#include "sideband.h"

#define LIBRARY "libresolv.so.2"
#define FUNCTION "ns_datetosecs"
#define PERF_PAGES 32

enum checkpoint { STARTED, OPENED, FORKED, EXECED, CLOSED, PID_REUSED, CHECKPOINTS };

static const char *folder;

static void checkpoint(enum checkpoint number, const void *function)
{
	t_must(t_write_file(t_format("%s/%d", folder, number), "%jd\n%s",
			    (intmax_t)t_clock(CLOCK_MONOTONIC), t_read_file("/proc/self/maps", NULL)));
	syscall(SYS_msync, function, number, -1);
}

static int subject(const char *role)
{
	struct clone_args reuse = { .exit_signal = SIGCHLD, .set_tid_size = 1 };
	void *library, *function;
	pid_t child;

	if (!strcmp(role, "execed")) {
		checkpoint(EXECED, NULL);
		return 0;
	}
	checkpoint(STARTED, NULL);
	library = dlopen(LIBRARY, RTLD_NOW);
	function = dlsym(library, FUNCTION);
	if (!strcmp(role, "waiting")) {
		raise(SIGSTOP);
		checkpoint(OPENED, function);
		return 0;
	}
	checkpoint(OPENED, function);
	child = T_IN_CHILD(checkpoint(FORKED, function),
			   t_must(execl("/proc/self/exe", "execed", "--subject", folder, NULL)));
	dlclose(library);
	checkpoint(CLOSED, NULL);
	reuse.set_tid = (uintptr_t)&child;
	if (t_must(syscall(SYS_clone3, &reuse, sizeof(reuse))))
		return t_reap(child);
	checkpoint(PID_REUSED, NULL);
	return 0;
}

/* Forks a subject, which execs once it gets SIGCONT. */
static pid_t fork_subject(const char *role)
{
	pid_t pid;

	folder = t_scratch();
	pid = t_fork();
	if (!pid) {
		raise(SIGSTOP);
		t_must(chdir(folder));
		t_must(execl("/proc/self/exe", role, "--subject", folder, NULL));
	}
	t_wait_state(pid, 'T');
	return pid;
}

struct verdict {
	struct systrace_timeline *perf;
	unsigned int reached, commands, wrong;
	uint32_t pids[CHECKPOINTS];
	uint64_t processes[CHECKPOINTS];
};

static void complain(struct verdict *verdict, int number, const char *what, const char *detail)
{
	printf("# checkpoint %d: %s: %s\n", number, what, detail ?: "nothing");
	verdict->wrong++;
}

static bool holds(struct systrace_context *context, uint64_t address, uint64_t offset,
		  const char *name)
{
	struct systrace_location location = { .size = sizeof(location) };

	/* On an overlay, older kernels give perf the path within the layer. */
	return context && !systrace_image_resolve(systrace_context_image(context), address, &location) &&
	       location.offset == offset && !strcmp(basename(location.file), basename(name));
}

static void compare_maps(struct verdict *verdict, const struct systrace_event *event, int number)
{
	char *text = t_read_file(t_format("%s/%d", folder, number), NULL), *line;
	const struct systrace_map *map;
	uint64_t bytes = 0;

	if (verdict->perf)
		t_must(systrace_timeline_run(verdict->perf, strtoull(text, NULL, 10)));
	while ((line = strsep(&text, "\n"))) {
		char *code = strstr(line, " r-xp "), *name = strpbrk(line, "/["), *dash;
		uint64_t start = strtoull(line, &dash, 16), length, offset;

		if (!code)
			continue;
		length = strtoull(dash + 1, NULL, 16) - start;
		offset = strtoull(code + 6, NULL, 16);
		bytes += length;
		if (!holds(event->context, start, offset, name) ||
		    !holds(event->context, start + length - 1, offset + length - 1, name) ||
		    strcmp(t_mapped(event->context, start), name) != 0)
			complain(verdict, number, "the recording lacks", line);
		if (verdict->perf &&
		    !holds(systrace_context_find(verdict->perf, event->pid), start, offset, name))
			complain(verdict, number, "perf lacks", line);
	}
	for (size_t i = 0; (map = systrace_image_mapping(systrace_context_image(event->context), i)); i++)
		bytes -= map->end - map->start;
	if (bytes)
		complain(verdict, number, "the recording has too much", t_format("%jd", -bytes));
}

static int judge(const struct systrace_event *event, void *data)
{
	struct systrace_location location = { .size = sizeof(location) };
	const struct systrace_command *command = &event->command;
	const struct systrace_call *call = &event->call;
	struct verdict *verdict = data;
	int number;

	if (event->type == SYSTRACE_EVENT_COMMAND)
		verdict->commands += command->argc == 3 && !strcmp(command->argv[2], folder) &&
				     !strcmp(command->cwd ?: "", folder) && !command->env &&
				     !strcmp(command->exe ?: "", realpath("/proc/self/exe", NULL));
	if (event->type != SYSTRACE_EVENT_CALL || call->nr != SYS_msync || call->pending ||
	    !event->context)
		return 0;
	number = (int)call->args[1];
	verdict->reached |= 1U << number;
	verdict->pids[number] = event->pid;
	verdict->processes[number] = event->process;
	compare_maps(verdict, event, number);
	systrace_image_resolve(systrace_context_image(event->context), call->args[0], &location);
	if (call->args[0] && strcmp(location.symbol ?: "", FUNCTION) != 0)
		complain(verdict, number, "not " FUNCTION, location.symbol ?: strerror(-location.file_error));
	return 0;
}

static struct t_run start_recorder(const char *option, const char *value)
{
	char *path = t_format("%s/run.data", folder);
	struct t_run run = t_start("systrace", "record", "-q", "-o", path, option, value);
	size_t size = 0;

	t_wait_until(t_read_file(path, &size) && size);
	return run;
}

/* Under -p the recorder ends with its subject. A signal could come too late to be handled. */
static void finish(struct t_run recorder, struct verdict *verdict)
{
	recorder = t_finish(recorder);
	if (recorder.status)
		t_die("the recorder failed: %s", recorder.err);
	t_play(t_format("%s/run.data", folder), SYSTRACE_ALL_EVENTS, judge, verdict);
}

static struct perf_event_mmap_page *open_perf(pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr), .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY,
		.sample_type = T_SAMPLE_TYPE, .sample_id_all = 1, .inherit = 1,
		.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1, .context_switch = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	if (fd < 0)
		return NULL;
	return mmap(NULL, (1UL + PERF_PAGES) * getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

TEST(images_hold_across_fork_exec_dlopen_munmap_and_pid_reuse)
{
	int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
	struct perf_event_mmap_page **rings = calloc(cpus, sizeof(void *));
	pid_t pid = fork_subject("whole");
	struct t_notices notices;
	struct verdict verdict = {};
	struct t_run recorder;

	for (int cpu = 0; cpu < cpus; cpu++)
		rings[cpu] = open_perf(pid, cpu);
	recorder = start_recorder("-p", t_format("%d", pid));
	t_must(kill(pid, SIGCONT));
	t_reap_ok(pid);

	if (rings[0])
		verdict.perf = t_timeline(&notices);
	else
		TH_LOG("this kernel has no perf events: only /proc is compared");
	for (int cpu = 0; verdict.perf && cpu < cpus; cpu++) {
		struct t_sideband out;

		t_sideband_open(&out);
		fwrite((char *)rings[cpu] + rings[cpu]->data_offset, rings[cpu]->data_head, 1, out.file);
		t_sideband_add(&out, verdict.perf, (struct systrace_perf_config){ .role = SYSTRACE_PRIMARY });
	}
	finish(recorder, &verdict);
	EXPECT_EQ((1U << CHECKPOINTS) - 1, verdict.reached);
	EXPECT_EQ(0, verdict.wrong);
	EXPECT_EQ(2, verdict.commands);
	EXPECT_EQ(verdict.pids[EXECED], verdict.pids[PID_REUSED]);
	EXPECT_NE(verdict.processes[EXECED], verdict.processes[PID_REUSED]);
	if (verdict.perf)
		EXPECT_LT(0, notices.switch_count);
	free(rings);
}

/* The subject has opened the library, and has stopped. */
static pid_t waiting_subject(void)
{
	pid_t pid = fork_subject("waiting");

	t_must(kill(pid, SIGCONT));
	t_wait_until(!access(t_format("%s/%d", folder, STARTED), F_OK));
	t_wait_state(pid, 'T');
	return pid;
}

TEST(a_process_older_than_the_watch_is_described)
{
	pid_t pid = waiting_subject();
	struct t_run recorder = start_recorder("-p", t_format("%d", pid));
	struct verdict verdict = {};

	t_must(kill(pid, SIGCONT));
	t_reap_ok(pid);
	finish(recorder, &verdict);
	EXPECT_EQ(1U << OPENED, verdict.reached);
	EXPECT_EQ(0, verdict.wrong);
	EXPECT_EQ(1, verdict.commands);
}

static bool has_library(const char *path)
{
	size_t size = 0;
	const char *bytes = t_read_file(path, &size);

	return memmem(bytes, size, LIBRARY, strlen(LIBRARY));
}

TEST(a_process_that_enters_the_cgroup_is_described)
{
	char *cgroup = t_cgroup_new(T_CGROUP_ROOT, NULL);
	pid_t pid = waiting_subject();
	struct t_run recorder = start_recorder("-G", cgroup);
	struct verdict verdict = {};

	t_cgroup_move(cgroup, pid);
	t_wait_until(has_library(t_format("%s/run.data", folder)));
	t_must(kill(pid, SIGCONT));
	t_reap_ok(pid);
	t_must(kill(recorder.pid, SIGINT));
	finish(recorder, &verdict);
	rmdir(cgroup);
	EXPECT_EQ(1U << OPENED, verdict.reached);
	EXPECT_EQ(0, verdict.wrong);
	EXPECT_EQ(1, verdict.commands);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "--subject")) {
		folder = argv[2];
		return subject(argv[0]);
	}
	t_module_for_program("watch=none");
	return test_harness_run(argc, argv);
}
