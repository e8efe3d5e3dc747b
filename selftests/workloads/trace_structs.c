// SPDX-License-Identifier: GPL-2.0
/* trace_structs: calls whose arguments are structs, and their lines under --strings 8. It makes files where it runs. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/rtnetlink.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <termios.h>

#include "trace_expect.h"
#include "workload.h"

static void terminal(void)
{
	struct termios modes = { ICRNL | IXON, OPOST, B9600 | CS8 | CREAD, ECHO | ISIG };
	struct winsize size = { 24, 81 };
	int fd = (int)must(open("/dev/ptmx", O_RDWR | O_NOCTTY)), number;

	CALL(ioctl, fd, TCSETS, &modes);
	expect("ioctl(*, cmd: TCSETS, arg: {iflag: ICRNL|IXON, oflag: OPOST, cflag: B9600|CS8|CREAD, lflag: ISIG|ECHO})");
	CALL(ioctl, fd, TCGETS, &(struct termios){});
	expect("ioctl(*, cmd: TCGETS, arg: {iflag: ICRNL|IXON, oflag: OPOST, cflag: B9600|CS8|CREAD, lflag: ISIG|ECHO})");
	CALL(ioctl, fd, TIOCSWINSZ, &size);
	expect("ioctl(*, cmd: TIOCSWINSZ, arg: {rows: 24, columns: 81})");
	CALL(ioctl, fd, TIOCGPTN, &number);
	expect("ioctl(*, cmd: TIOCGPTN, arg: [%d])", number);
	CALL(ioctl, fd, TCFLSH, TCIFLUSH);
	expect("ioctl(*, cmd: TCFLSH, arg: IFLUSH)");
}

static void files(void)
{
	const uint64_t attributes[] = { MOUNT_ATTR_RDONLY, MOUNT_ATTR_NODEV, MS_SLAVE, 0 };
	int fd, folder;
	struct statfs status;
	char entries[4096];
	off_t offset = 1;

	CALL(mount, "none", "missing", "tmpfs", MS_NOSUID, "size=3m,mode=700");
	expect("mount(dev_name: \"none\", dir_name: \"missing\", type: \"tmpfs\", flags: NOSUID, data: \"size=3m,mode=700\")");
	CALL(mount_setattr, -1, "missing", 0, attributes, sizeof(attributes));
	expect("mount_setattr(*, attr: {attr_set: RDONLY, attr_clr: NODEV, propagation: SLAVE, userns_fd: 0}, size: 32)");
	CALL(fsconfig, -1, FSCONFIG_SET_STRING, "size", "3m", 0);
	expect("fsconfig(fd: -1, cmd: SET_STRING, key: \"size\", value: \"3m\", aux: 0)");
	CALL(statfs, "/proc", &status);
	expect("statfs(pathname: \"/proc\", buf: {type: PROC_SUPER_MAGIC, bsize: %ld, blocks: 0, *, namelen: 255, frsize: %ld, flags: *VALID*})",
	       status.f_bsize, status.f_frsize);

	must(mkdir("five", 0700));
	folder = (int)must(open("five", O_DIRECTORY));
	must(mkdirat(folder, "a", 0700) | mkdirat(folder, "a name that is much longer than the others", 0700));
	fd = (int)must(openat(folder, "gone", O_RDWR | O_CREAT, 0600));
	CALL(getdents64, folder, entries, sizeof(entries));
	expect("getdents64(fd: %d<*/five>, dirent: {entries: 5}, count: 4096)", folder);
	CALL(write, fd, "abcdef", 6L);
	expect("write(fd: %d<*/five/gone>, buf: \"abcdef\", count: 6)", fd);
	must(unlinkat(folder, "gone", 0));
	CALL(write, fd, "g", 1L);
	expect("write(fd: %d<*/five/gone>(deleted), buf: \"g\", count: 1)", fd);
	CALL(sendfile, must(open("/dev/null", O_WRONLY)), fd, &offset, 4L);
	expect("sendfile(out_fd: *</dev/null>, in_fd: %d<*/five/gone>(deleted), offset: [1] => [5], count: 4)", fd);
	CALL(memfd_create, "m", 0);
	expect("memfd_create(name: \"m\", flags: 0) = %ld</memfd:m>(deleted)", result);
}

static void messages(void)
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(40 * sizeof(int))];
	} control = { { CMSG_LEN(2 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS } };
	char first[16] = "0123456789", second[16] = "ab";
	struct iovec parts[] = { { first, 10 }, { second, 2 } };
	struct mmsghdr both[] = { { { .msg_iov = parts, .msg_iovlen = 1 } }, { { .msg_iov = parts + 1, .msg_iovlen = 1 } }, {} };
	struct msghdr message = { NULL, 0, parts, 2, &control, CMSG_SPACE(2 * sizeof(int)) };
	int pair[2], *passed = (int *)CMSG_DATA(&control.header);

	must(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, pair));
	passed[0] = 2;
	passed[1] = 1;
	CALL(sendmsg, pair[0], &message, 0);
	expect("sendmsg(*, msg: {name: NULL, iov: [{base: \"01234567\"..., len: 10}, {base: \"ab\", len: 2}], iovlen: 2, controllen: 24, control: [{len: 24, level: SOCKET, type: RIGHTS, data: [2, 1]}]}, flags: 0)");
	parts[0].iov_len = 7;
	parts[1].iov_len = 16;
	CALL(recvmsg, pair[1], &message, 0);
	expect("recvmsg(*, iov: [{base: \"0123456\", len: 7}, {base: \"789ab\", len: 16}], iovlen: 2, controllen: 24, flags: 0, control: [{*, data: [%d, %d]}]}, flags: 0)",
	       passed[0], passed[1]);
	CALL(readv, pair[1], parts, 1L);
	expect("readv(*, vec: [{base: %p, len: 7}], vlen: 1)", first);

	parts[1].iov_len = 3;
	CALL(sendmmsg, pair[0], both, 2, 0);
	expect("sendmmsg(*, mmsg: [{hdr: {*\"0123456\", len: 7}], iovlen: 1, controllen: 0}, len: 7}, {hdr: {*\"789\", len: 3}], iovlen: 1, controllen: 0}, len: 3}], vlen: 2, flags: 0)");
	parts[1].iov_len = 16;
	CALL(recvmmsg, pair[1], both, 3, 0, NULL);
	expect("recvmmsg(*, mmsg: [{hdr: {*\"0123456\", len: 7}], *}, len: 7}, {hdr: {*\"789\", len: 16}], iovlen: 1, controllen: 0, flags: 0}, len: 3}], vlen: 3, flags: 0, timeout: NULL)");

	memset(passed, 0, 40 * sizeof(int));
	message.msg_controllen = control.header.cmsg_len = CMSG_LEN(40 * sizeof(int));
	CALL(sendmsg, -1, &message, 0);
	expect("sendmsg(*, control: [{len: 176, level: SOCKET, type: RIGHTS, data: [0, 0, *, 0, ...]}]}, flags: 0)");
	CALL(setsockopt, pair[0], SOL_SOCKET, SO_LINGER, (&(struct linger){ 1, 7 }), sizeof(struct linger));
	expect("setsockopt(*, level: SOCKET, optname: LINGER, optval: {onoff: 1, linger: 7}, optlen: 8)");
	CALL(getsockopt, pair[0], SOL_SOCKET, SO_PEERCRED, first, &(socklen_t){ 16 });
	expect("getsockopt(*, optname: PEERCRED, optval: {pid: %d, uid: 0, gid: 0}, optlen: [12])", getpid());
}

static void netlink(void)
{
	struct {
		struct nlmsghdr header;
		struct ifinfomsg link;
	} request = { { sizeof(request), RTM_GETLINK, NLM_F_REQUEST, 77 }, { .ifi_index = 9999 } };
	int fd = (int)must(socket(AF_NETLINK, SOCK_RAW, NETLINK_ROUTE));
	char answer[256];

	CALL(sendto, fd, &request, sizeof(request), 0, NULL, 0);
	expect("sendto(*, buff: [{len: 32, type: GETLINK, flags: REQUEST, seq: 77, pid: 0, payload: {family: UNSPEC, type: *, index: 9999, flags: 0, change: 0}}], len: 32, *)");
	CALL(recvfrom, fd, answer, sizeof(answer), 0, NULL, NULL);
	expect("recvfrom(*, ubuf: [{len: 52, type: ERROR, flags: 0, seq: 77, pid: *, payload: {error: -ENODEV}, ...}], size: 256, *)");
}

static void times_and_signals(void)
{
	static char room[65536];
	const stack_t stack = { room, 0, sizeof(room) };
	const uint64_t mask = 1 << (SIGHUP - 1), mask_and_size[] = { (uintptr_t)&mask, 8 };
	struct sigevent event = { .sigev_value.sival_int = 7, .sigev_signo = SIGALRM, .sigev_notify = SIGEV_SIGNAL };
	struct timex clock = {};
	struct sysinfo machine;
	struct tms used;

	CALL(sigaltstack, &stack, &(stack_t){});
	expect("sigaltstack(uss: {sp: %p, flags: 0, size: 65536}, uoss: {sp: NULL, flags: DISABLE, size: 0})", room);
	CALL(pselect6, 0, NULL, NULL, NULL, &(struct timespec){}, mask_and_size);
	expect("pselect6(n: 0, *, sig: {sigmask: [HUP], sigsetsize: 8})");
	CALL(timer_create, CLOCK_MONOTONIC, &event, &(int){ 0 });
	expect("timer_create(which_clock: MONOTONIC, timer_event_spec: {value: 0x7, signo: SIGALRM, notify: SIGNAL}, created_timer_id: [0])");
	CALL(sysinfo, &machine);
	expect("sysinfo(info: {uptime: %ld, loads: [%lu, %lu, %lu], totalram: %lu, *, procs: %u, totalhigh: 0, freehigh: 0, mem_unit: 1})",
	       machine.uptime, machine.loads[0], machine.loads[1], machine.loads[2], machine.totalram, machine.procs);
	CALL(times, &used);
	expect("times(tbuf: {utime: %ld, stime: %ld, cutime: 0, cstime: 0})", used.tms_utime, used.tms_stime);
	CALL(adjtimex, &clock);
	expect("adjtimex(txc_p: {modes: 0, *, time: %ld.%06lds, tick: %ld, *, tai: %d})", clock.time.tv_sec, clock.time.tv_usec,
	       clock.tick, clock.tai);
}

static void settings(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = { { 1 << CAP_KILL, 1 << CAP_KILL | 1 << CAP_CHOWN }, { 0, 1 << (CAP_SYSLOG - 32) } };
	union bpf_attr map = { .map_type = BPF_MAP_TYPE_ARRAY, .key_size = 4, .value_size = 8, .max_entries = 3, .map_name = "m" };
	int32_t policy[12] = { sizeof(policy), SCHED_BATCH, 0, 0, 5 };
	int segment = (int)must(shmget(IPC_PRIVATE, 5000, 0640)), semaphores = (int)must(semget(IPC_PRIVATE, 2, 0600));

	CALL(sched_setattr, 0, policy, 0);
	expect("sched_setattr(pid: 0, uattr: {size: 48, policy: BATCH, flags: 0, nice: 5, priority: 0, runtime: 0, deadline: 0, period: 0}, flags: 0)");
	CALL(sched_getattr, 0, policy, sizeof(policy), 0);
	expect("sched_getattr(pid: 0, uattr: {size: 48, policy: BATCH, flags: 0, nice: 5, *}, usize: 48, flags: 0)");
	CALL(shmctl, segment, IPC_STAT, &(struct shmid_ds){});
	expect("shmctl(shmid: %d, cmd: IPC_STAT, buf: {perm: {key: 0, uid: 0, gid: 0, cuid: 0, cgid: 0, mode: 0640}, segsz: 5000, *, cpid: %d, lpid: 0, nattch: 0})",
	       segment, getpid());
	CALL(semop, semaphores, ((struct sembuf[]){ { 1, 3, SEM_UNDO }, { 1, -2, IPC_NOWAIT } }), 2);
	expect("semop(semid: %d, tsops: [{num: 1, op: 3, flg: SEM_UNDO}, {num: 1, op: -2, flg: IPC_NOWAIT}], nsops: 2)", semaphores);
	must(shmctl(segment, IPC_RMID, NULL) | semctl(semaphores, 0, IPC_RMID));
	CALL(bpf, BPF_MAP_CREATE, &map, sizeof(map));
	expect("bpf(cmd: MAP_CREATE, uattr: {map_type: ARRAY, key_size: 4, value_size: 8, max_entries: 3, *, map_name: \"m\", *}, size: %zu)",
	       sizeof(map));
	CALL(landlock_create_ruleset, &(uint64_t){ LANDLOCK_ACCESS_FS_EXECUTE }, 8L, 0);
	expect("landlock_create_ruleset(attr: {handled_access_fs: EXECUTE}, size: 8, flags: 0) = *");
	CALL(landlock_add_rule, -1, LANDLOCK_RULE_PATH_BENEATH, (&(struct landlock_path_beneath_attr){ 4, 9 }), 0);
	expect("landlock_add_rule(ruleset_fd: -1, rule_type: 1, rule_attr: {allowed_access: READ_FILE, parent_fd: 9}, flags: 0)");
	CALL(capset, &header, sets);
	expect("capset(header: {version: 0x20080522, pid: 0}, data: {effective: [KILL], permitted: [CHOWN KILL SYSLOG], inheritable: []})");
	CALL(capget, &header, sets);
	expect("capget(header: {version: 0x20080522, pid: 0}, data: {effective: [KILL], permitted: [CHOWN KILL SYSLOG], inheritable: []})");
}

static void on_denial(int number)
{
}

static void denial(void)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0), BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_getsid, 0, 1),
		BPF_STMT(BPF_RET, SECCOMP_RET_TRAP), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
	};

	signal(SIGSYS, on_denial);
	must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	CALL(seccomp, SECCOMP_SET_MODE_FILTER, 0, (&(struct sock_fprog){ 4, code }));
	expect("seccomp(op: SET_MODE_FILTER, flags: 0, uargs: {len: 4, filter: [{code: 0x20, jt: 0, jf: 0, k: 0}, *, k: 0x7fff0000}]})");
	getsid(0);
	puts("--- SIGSYS {code: SYS_SECCOMP, call: getsid, addr: 0x*} ---");
}

int main(void)
{
	terminal();
	files();
	messages();
	netlink();
	times_and_signals();
	settings();
	denial();
	return 0;
}
