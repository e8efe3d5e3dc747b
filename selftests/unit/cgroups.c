// SPDX-License-Identifier: GPL-2.0
/* Containers' names, from mock files of each runtime. */
#include <sys/stat.h>

#include "kselftest_harness.h"
#include "testlib.h"
#include "util/cgroups.h"
#include "util/containers.h"

#define SHORT_ID	"0123456789ab"
#define ID		SHORT_ID "cdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define OTHER_ID	"ffffffffffffcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define DOCKER		"/var/lib/docker/containers/" ID "/config.v2.json"
#define PODMAN		"/var/lib/containers/storage/overlay-containers/"
#define LOGS		"/var/log/containers/"

static const char *root;

/* Makes its folders. The root's name would be a pattern to glob(). */
static char *place(const char *file)
{
	char *path;

	root = root ?: t_format("%s/[root]", t_scratch());
	path = t_format("%s%s", root, file);
	for (char *slash = path + strlen(root); slash; slash = strchr(slash + 1, '/'))
		mkdir(t_format("%.*s", (int)(slash - path), path), 0700);
	return path;
}

static void put(const char *file, const char *text)
{
	t_must(t_write_file(place(file), "%s", text));
}

static const char *name_of(const char *cgroup)
{
	char *name = st_container_name(cgroup, place("/")), *copy = t_format("%s", name ?: "(none)");

	free(name);
	return copy;
}

TEST(docker)
{
	put(DOCKER, "{\"Config\":{\"Name\":\"inner\",\"Env\":[\"KEY=secret\"]},\"Name\":\"/web\"}\n");
	EXPECT_STREQ("web", name_of("/system.slice/docker-" ID ".scope"));
	EXPECT_STREQ("web", name_of("/docker/" ID));
	EXPECT_STREQ("web", name_of("/docker/" ID "/system.slice/cron.service"));
	EXPECT_STREQ("web", name_of("/docker/" ID "/kubepods/" OTHER_ID));
	EXPECT_STREQ("ffffffffffff", name_of("/docker/" OTHER_ID));
}

TEST(kubernetes)
{
	put(LOGS "other_default_app-" OTHER_ID ".log", "");
	t_must(symlink("/var/log/pods/gone/0.log", place(LOGS "db-0_prod_side-car-" ID ".log")));
	EXPECT_STREQ("db-0_prod_side-car", name_of("/kubepods.slice/kubepods-pod1_2.slice/cri-containerd-" ID ".scope"));
	EXPECT_STREQ("db-0_prod_side-car", name_of("/kubepods.slice/kubepods-pod1_2.slice/crio-" ID ".scope/container"));
	EXPECT_STREQ("db-0_prod_side-car", name_of("/kubepods/burstable/pod1-2/" ID));
	EXPECT_STREQ("db-0_prod_side-car", name_of("/system.slice/kubepods-pod1_2.slice:cri-containerd:" ID));
	EXPECT_STREQ("crio-conmon-" ID ".scope", name_of("/kubepods.slice/crio-conmon-" ID ".scope"));
}

TEST(podman)
{
	put(PODMAN "containers.json", "[{\"id\":\"" OTHER_ID "\",\"names\":[\"kept\",\"alias\"]}]");
	put(PODMAN "volatile-containers.json", "[{\"id\":\"" ID "\",\"names\":[\"passing\"]}]");
	EXPECT_STREQ("kept", name_of("/machine.slice/libpod-" OTHER_ID ".scope/container"));
	EXPECT_STREQ("passing", name_of("/libpod_parent/libpod-" ID));
	EXPECT_STREQ("libpod-conmon-" ID ".scope", name_of("/machine.slice/libpod-conmon-" ID ".scope"));
}

TEST(systemd_and_runc)
{
	EXPECT_STREQ("nginx.service", name_of("/system.slice/nginx.service"));
	EXPECT_STREQ("udev.service", name_of("/system.slice/udev.service/workers"));
	EXPECT_STREQ("app-a-b.scope", name_of("/user.slice/user@1000.service/app.slice/app-a\\x2db.scope"));
	EXPECT_STREQ("web", name_of("/user.slice/web/"));
	EXPECT_STREQ("a\\x00b\\x2", name_of("/a\\x00b\\x2"));
	EXPECT_STREQ(ID "0", name_of("/" ID "0"));
	EXPECT_STREQ("(none)", name_of("/"));
	EXPECT_STREQ("(none)", name_of(""));
}

TEST(a_damaged_file_leaves_the_short_id)
{
	const char *const texts[] = {
		"", "\xff", "null", "7", "\"web\"", "{\"Name\":\"/we", "{\"Name\":7}", "{\"Name\":[\"web\"]}",
		"{\"Name\":\"/\"}", "[null,7,[],{\"id\":7}]", "[{\"id\":\"" ID "\"}]",
		"[{\"id\":\"" ID "\",\"names\":\"web\"}]", "[{\"id\":\"" ID "\",\"names\":[]}]",
		"[{\"id\":\"" ID "\",\"names\":[null]}]", memset(t_format("%100000s", ""), '[', 100000),
	};

	put(LOGS "-" ID ".log", "");
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		put(DOCKER, texts[i]);
		put(PODMAN "containers.json", texts[i]);
		EXPECT_STREQ(SHORT_ID, name_of("/docker/" ID)) TH_LOG("%.80s", texts[i]);
	}
}

TEST(only_regular_files_of_a_sane_size_are_read)
{
	t_must(mkfifo(place(DOCKER), 0600));
	t_must(mkfifo(place("/var/log/containers"), 0600));
	t_must(symlink("/dev/zero", place(PODMAN "containers.json")));
	t_must(mkdir(place(PODMAN "volatile-containers.json"), 0700));
	EXPECT_STREQ(SHORT_ID, name_of("/docker/" ID));

	t_must(unlink(place(DOCKER)));
	put(DOCKER, t_format("{\"Name\":\"/%01000d\"}", 0));
	EXPECT_EQ(255, strlen(name_of("/docker/" ID)));
	t_must(truncate(place(DOCKER), 1L << 36));
	EXPECT_STREQ(SHORT_ID, name_of("/docker/" ID));
}

TEST(what_a_user_may_type)
{
	EXPECT_TRUE(st_container_matches("nginx.service", "nginx"));
	EXPECT_TRUE(st_container_matches("db-0_prod_app", "db-0"));
	EXPECT_TRUE(st_container_matches("db-0_prod_app", "app"));
	EXPECT_FALSE(st_container_matches("db-0_prod_app", "prod"));
	EXPECT_FALSE(st_container_matches("happy_turing", "happy"));
	EXPECT_FALSE(st_container_matches("web2", "web"));
	EXPECT_TRUE(st_cgroup_within("/a/b", "/a/"));
	EXPECT_TRUE(st_cgroup_within("/a", "/"));
	EXPECT_FALSE(st_cgroup_within("/ab", "/a"));
}

TEST_HARNESS_MAIN
