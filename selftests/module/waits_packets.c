// SPDX-License-Identifier: GPL-2.0
/* Polls that a packet ends, where the last header seen is not that packet's own. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/if.h>
#include <linux/if_ether.h>
#include <linux/if_tun.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mount.h>

#include "kselftest_harness.h"
#include "setups.h"
#include "waiter.h"

T_BLOCKED_FIXTURE

#define W (&self->waiter)
#define OWN_ADDRESS 0xc0000201
#define PORT 7000

struct __attribute__((packed)) frame {
	struct ethhdr ether;
	uint16_t vlan, inner_type;
	struct iphdr ip;
	struct udphdr udp;
};

/* A network device in a namespace of the caller's own, whose packets are what is written to it. */
static int make_tap(short flags)
{
	struct ifreq request = { .ifr_name = "tap0", .ifr_flags = IFF_TAP | IFF_NO_PI | flags };
	int tap, control;

	if (access("/dev/net/tun", F_OK))
		t_run("modprobe", "tun");
	t_must(unshare(CLONE_NEWNET));
	tap = open("/dev/net/tun", O_RDWR);
	if (tap < 0)
		return tap;
	t_must(ioctl(tap, TUNSETIFF, &request));
	control = t_must(socket(AF_INET, SOCK_DGRAM, 0));
	*(struct sockaddr_in *)&request.ifr_addr = (struct sockaddr_in){ AF_INET, 0, { htonl(OWN_ADDRESS) } };
	t_must(ioctl(control, SIOCSIFADDR, &request));
	request.ifr_flags = IFF_UP;
	t_must(ioctl(control, SIOCSIFFLAGS, &request));
	return tap;
}

static uint16_t checksum(struct iphdr ip)
{
	uint16_t words[sizeof(ip) / 2];
	uint32_t sum = 0;

	memcpy(words, &ip, sizeof(ip));
	for (size_t i = 0; i < sizeof(ip) / 2; i++)
		sum += words[i];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

/* VLAN 0 only carries a priority, and needs no device of its own. */
static void send_tagged(int tap, uint8_t protocol)
{
	struct frame frame = {
		.ether.h_proto = htons(ETH_P_8021Q), .inner_type = htons(ETH_P_IP),
		.ip = { .version = 4, .ihl = 5, .ttl = 1, .protocol = protocol,
			.tot_len = htons(sizeof(frame.ip) + sizeof(frame.udp)),
			.saddr = htonl(OWN_ADDRESS + 1), .daddr = htonl(OWN_ADDRESS | 0xff) },
		.udp = { .source = htons(PORT), .dest = htons(PORT), .len = htons(sizeof(frame.udp)) },
	};

	memset(frame.ether.h_dest, 0xff, ETH_ALEN);
	frame.ip.check = checksum(frame.ip);
	t_must(write(tap, &frame, sizeof(frame)));
}

static int epoll_on_udp(void)
{
	const struct sockaddr_in any = { AF_INET, htons(PORT) };
	int udp = t_must(socket(AF_INET, SOCK_DGRAM, 0)), epoll = t_must(epoll_create1(0));

	t_must(bind(udp, (const struct sockaddr *)&any, sizeof(any)));
	t_must(epoll_ctl(epoll, EPOLL_CTL_ADD, udp, &(struct epoll_event){ .events = EPOLLIN }));
	return epoll;
}

TEST_F(blocked, epoll_ended_by_a_vlan_frame)
{
	int tap = make_tap(0), epoll = epoll_on_udp();

	if (tap < 0)
		SKIP(return, "the kernel has no CONFIG_TUN");
	T_BLOCK_IN(W, t_must(epoll_wait(epoll, &(struct epoll_event){}, 1, -1)));
	t_waiter_hold(W, 'S');
	send_tagged(tap, IPPROTO_UDP);
	EXPECT_TRUE(t_waited(W, ST_REASON_UDP, NULL));
}

/* Gives the device a thread of its own, which cannot run before the caller next sleeps. */
static bool hold_back_delivery(void)
{
	t_must(unshare(CLONE_NEWNS));
	t_must(mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL));
	t_must(mount("none", "/mnt", "sysfs", 0, NULL));
	if (access("/mnt/class/net/tap0/threaded", F_OK))
		return false;
	t_must(t_write_file("/mnt/class/net/tap0/threaded", "1"));
	t_pin((pid_t)strtol(t_run("pgrep", "-n", "^napi/tap0").out, NULL, 10), 0);
	t_pin(0, 0);
	return true;
}

TEST_F(blocked, epoll_ended_by_the_first_of_a_batch)
{
	int tap = make_tap(IFF_NAPI), epoll = epoll_on_udp();

	if (tap < 0)
		SKIP(return, "the kernel has no CONFIG_TUN");
	if (!hold_back_delivery())
		SKIP(return, "the kernel has no threaded NAPI");
	T_BLOCK_IN(W, t_must(epoll_wait(epoll, &(struct epoll_event){}, 1, -1)));
	t_waiter_hold(W, 'S');
	t_must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	send_tagged(tap, IPPROTO_UDP);
	send_tagged(tap, IPPROTO_TCP);
	EXPECT_TRUE(t_waited(W, ST_REASON_UDP, NULL));
}

T_BLOCKED_MAIN
