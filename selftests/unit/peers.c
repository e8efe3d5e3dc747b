// SPDX-License-Identifier: GPL-2.0
/* Which peer a socket is a connection to. */
#include "kselftest_harness.h"
#include "sample_totals.h"
#include "totals/totals.h"
#include "util/peers.h"

static const char *peer_of(const char *socket, bool serves)
{
	static char peer[ST_PEER_MAX];

	return st_peer_name(socket, serves, peer) ? peer : "none";
}

TEST(a_name_gives_the_far_end_or_the_own)
{
	static const char *const cases[][3] = {
		{ "tcp:10.0.0.1:40000->10.0.0.7:5432", "tcp:10.0.0.7:5432", "tcp:10.0.0.1:40000" },
		{ "tcp:[::1]:40000->[fe80::2]:80", "tcp:[fe80::2]:80", "tcp:[::1]:40000" },
		{ "tcp:[::ffff:10.0.0.1]:4->[::ffff:10.0.0.7]:80", "tcp:10.0.0.7:80", "tcp:10.0.0.1:4" },
		{ "tcp:[::ffff:0:1:2]:4->[::ffff:10.0.0.7]:80", "tcp:10.0.0.7:80", "tcp:[::ffff:0:1:2]:4" },
		{ "udp:10.0.0.1:40000->10.0.0.2:53", "udp:10.0.0.2:53", "udp:10.0.0.1:40000" },
		{ "tcp:0.0.0.0:80", "none", "tcp:0.0.0.0:80" },
		{ "unix:/run/a->b:1", "unix:/run/a->b:1", "unix:/run/a->b:1" },
		{ "unix:@bus", "unix:@bus", "unix:@bus" },
		{ "unix:[4711]", "none", "none" },
		{ "tcp:[4711]", "none", "none" },
		{ "netlink:[4711]", "none", "none" },
		{ "[overflow]", "none", "none" },
		{ "tcp:", "none", "none" },
		{ "", "none", "none" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_STREQ(cases[i][1], peer_of(cases[i][0], false));
		EXPECT_STREQ(cases[i][2], peer_of(cases[i][0], true));
	}
	EXPECT_EQ(ST_PEER_MAX - 1, strlen(peer_of(t_format("tcp:a:1->[::ffff:1.%0500d]:1", 0), false)));
}

TEST(connections_are_folded_into_their_listener)
{
	static const struct {
		const char *name;
		bool marked;
		const char *peer;
		bool serves;
	} sockets[] = {
		{ "tcp:10.0.0.1:80->10.0.0.9:40001", true, "tcp:0.0.0.0:80", true },
		{ "tcp:0.0.0.0:80", true, "tcp:0.0.0.0:80", true },
		{ "tcp:127.0.0.1:40002->127.0.0.1:80", false, "tcp:127.0.0.1:80", false },
		/* An IPv4 listener takes no IPv6 connection. */
		{ "tcp:[::1]:80->[::1]:40003", true, "tcp:[::1]:80", true },
		{ "tcp:[::]:443", true, "tcp:[::]:443", true },
		{ "tcp:[::1]:443->[::1]:40004", true, "tcp:[::]:443", true },
		{ "tcp:[::ffff:10.0.0.1]:443->[::ffff:10.0.0.9]:40005", true, "tcp:[::]:443", true },
		{ "tcp:10.0.0.2:443", true, "tcp:10.0.0.2:443", true },
		{ "tcp:10.0.0.2:443->10.0.0.9:40006", true, "tcp:10.0.0.2:443", true },
		/* As an older module has them. */
		{ "tcp:127.0.0.1:6379", false, "tcp:127.0.0.1:6379", true },
		{ "tcp:127.0.0.1:6379->127.0.0.1:40007", false, "tcp:127.0.0.1:6379", true },
		{ "udp:0.0.0.0:53", true, "udp:0.0.0.0:53", true },
		{ "udp:10.0.0.1:53->10.0.0.8:53", false, "udp:10.0.0.8:53", false },
		{ "udp:10.0.0.1:80->10.0.0.8:123", false, "udp:10.0.0.8:123", false },
		{ "udp:0.0.0.0:40008", false, "none", false },
		{ "unix:/run/served", true, "unix:/run/served", true },
		{ "unix:/run/asked", false, "unix:/run/asked", false },
		{ "unix:[4711]", false, "none", false },
		{ "netlink:[4712]", false, "none", false },
	};
	struct st_records records = {};
	struct systrace_totals *totals;

	add_process(&records, 1, 0, 10, 0, "server");
	for (size_t i = 0; i < ARRAY_SIZE(sockets); i++)
		add_file(&records, 1, i + 1, strncmp(sockets[i].name, "unix", 4) ? ST_TYPE_NET : ST_TYPE_UNIX,
			 sockets[i].name, 0)->h.flags = sockets[i].marked ? ST_FILE_SERVER : 0;
	add_file(&records, 1, 100, ST_TYPE_DISK, "tcp:1.1.1.1:1->2.2.2.2:2", 0);
	ASSERT_EQ(0, st_totals_parse(records.bytes, records.size, &totals));
	ASSERT_EQ(ARRAY_SIZE(sockets) + 1, totals->files.count);
	for (size_t i = 0; i < ARRAY_SIZE(sockets); i++) {
		const struct systrace_file_total *file = &totals->files.items[i];

		EXPECT_STREQ(t_format("%s %s %d", sockets[i].name, sockets[i].peer, sockets[i].serves),
			     t_format("%s %s %d", file->name, file->peer ?: "none", file->serves));
	}
	EXPECT_EQ(NULL, totals->files.items[ARRAY_SIZE(sockets)].peer);
	systrace_totals_free(totals);
	st_records_free(&records);
}

TEST_HARNESS_MAIN
