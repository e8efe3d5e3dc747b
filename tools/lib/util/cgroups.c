// SPDX-License-Identifier: GPL-2.0
/* The runtimes' files can hold secrets, so nothing but a name is taken from them. */
#include "util/cgroups.h"

#include <dirent.h>
#include <fcntl.h>
#include <json-c/json.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/containers.h"

#define FILEID_KERNFS	0xfe
#define ID_LENGTH	64
#define SHORT_ID_LENGTH	12
/* Podman lists all its containers in one file, at about 1 KiB each. */
#define JSON_SIZE_MAX	(8 << 20)
#define HEX		"0123456789abcdef"

const char *st_cgroup_mount(void)
{
	static const char *const places[] = { "/sys/fs/cgroup", "/sys/fs/cgroup/unified" };
	struct statfs system;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (!statfs(places[i], &system) && system.f_type == CGROUP2_SUPER_MAGIC)
			return places[i];
	return NULL;
}

/* A cgroup's id is its file handle. */
static int open_by_id(const char *mount, uint64_t id)
{
	struct file_handle *handle = malloc(sizeof(*handle) + sizeof(id));
	int top = open(mount, O_RDONLY | O_DIRECTORY | O_CLOEXEC), fd = -1;

	if (handle && top >= 0) {
		*handle = (struct file_handle){ sizeof(id), FILEID_KERNFS };
		memcpy(handle->f_handle, &id, sizeof(id));
		fd = open_by_handle_at(top, handle, O_PATH | O_CLOEXEC);
	}
	if (top >= 0)
		close(top);
	free(handle);
	return fd;
}

char *st_cgroup_path(uint64_t id)
{
	const char *mount = id == 1 ? NULL : st_cgroup_mount();
	char link[32], path[PATH_MAX] = "";
	int fd = mount ? open_by_id(mount, id) : -1;
	ssize_t length;

	if (id == 1)
		return strdup("/");
	if (fd < 0)
		return NULL;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	length = readlink(link, path, sizeof(path) - 1);
	close(fd);
	return length > 0 && st_cgroup_within(path, mount) ? strdup(path[strlen(mount)] ? path + strlen(mount) : "/") :
							     NULL;
}

bool st_cgroup_within(const char *cgroup, const char *top)
{
	size_t length = strlen(top);

	while (length && top[length - 1] == '/')
		length--;
	return !strncmp(cgroup, top, length) && (!cgroup[length] || cgroup[length] == '/');
}

/* Opening a FIFO would wait, and opening a device can act on it. */
static struct json_object *read_json(const char *root, const char *folder, const char *name)
{
	struct json_object *value = NULL;
	char path[PATH_MAX], *text;
	struct stat status;
	int fd;

	if (snprintf(path, sizeof(path), "%s%s/%s", root, folder, name) >= (int)sizeof(path) ||
	    stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > JSON_SIZE_MAX)
		return NULL;
	fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	text = calloc(1, status.st_size + 1);
	if (text && read(fd, text, status.st_size) > 0)
		value = json_tokener_parse(text);
	free(text);
	close(fd);
	return value;
}

static const char *text_of(struct json_object *value)
{
	return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

static char *docker_name(const char *id, const char *root)
{
	char file[ID_LENGTH + sizeof("/config.v2.json")], *name;
	struct json_object *config;
	const char *text;

	snprintf(file, sizeof(file), "%.*s/config.v2.json", ID_LENGTH, id);
	config = read_json(root, "/var/lib/docker/containers", file);
	text = text_of(json_object_object_get(config, "Name"));
	text += *text == '/';
	name = *text ? strndup(text, NAME_MAX) : NULL;
	json_object_put(config);
	return name;
}

static char *podman_name_in(const char *file, const char *id, const char *root)
{
	struct json_object *list = read_json(root, "/var/lib/containers/storage/overlay-containers", file);
	size_t count = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
	char *name = NULL;

	for (size_t i = 0; i < count && !name; i++) {
		struct json_object *container = json_object_array_get_idx(list, i);
		struct json_object *names = json_object_object_get(container, "names");

		if (!strcmp(text_of(json_object_object_get(container, "id")), id) &&
		    json_object_is_type(names, json_type_array) && *text_of(json_object_array_get_idx(names, 0)))
			name = strndup(text_of(json_object_array_get_idx(names, 0)), NAME_MAX);
	}
	json_object_put(list);
	return name;
}

/* Its log is called POD_NAMESPACE_CONTAINER-ID.log. */
static char *kubernetes_name(const char *id, const char *root)
{
	char path[PATH_MAX], ending[ID_LENGTH + sizeof("-.log")], *name = NULL;
	const struct dirent *log;
	DIR *logs;

	snprintf(path, sizeof(path), "%s/var/log/containers", root);
	snprintf(ending, sizeof(ending), "-%.*s.log", ID_LENGTH, id);
	logs = opendir(path);
	if (!logs)
		return NULL;
	while (!name && (log = readdir(logs))) {
		const char *end = strrchr(log->d_name, '-');

		if (end && end > log->d_name && !strcmp(end, ending))
			name = strndup(log->d_name, end - log->d_name);
	}
	closedir(logs);
	return name;
}

/*
 * A folder such as ID, docker-ID.scope, libpod-ID or POD.slice:cri-containerd:ID. A container's
 * monitor has one too, but is not in it.
 */
static void find_id(const char *folder, char id[ID_LENGTH + 1])
{
	const char *start = folder + strlen(folder);

	while (start > folder && !strchr("-:", start[-1]))
		start--;
	if (strspn(start, HEX) == ID_LENGTH && (!start[ID_LENGTH] || !strcmp(start + ID_LENGTH, ".scope")) &&
	    !strstr(folder, "conmon-"))
		snprintf(id, ID_LENGTH + 1, "%.*s", ID_LENGTH, start);
}

static bool is_unit(const char *folder)
{
	const char *suffix = strrchr(folder, '.') ?: "";

	return !strcmp(suffix, ".service") || !strcmp(suffix, ".scope");
}

/* systemd writes some bytes as \x2d. */
static char *unescaped(const char *folder)
{
	char *name = strdup(folder), *to = name;

	for (const char *at = folder; name && *at; at++) {
		bool escape = at[0] == '\\' && at[1] == 'x' && strspn(at + 2, HEX) >= 2 && strncmp(at + 2, "00", 2) != 0;

		*to++ = (char)(escape ? strtol((char[]){ at[2], at[3], '\0' }, NULL, 16) : *at);
		at += escape ? 3 : 0;
	}
	if (name)
		*to = '\0';
	return name;
}

char *st_container_name(const char *cgroup, const char *root)
{
	char *folders = strdup(cgroup), *rest = folders, *name = NULL, id[ID_LENGTH + 1] = "";
	const char *folder, *last = NULL, *unit = NULL;

	while (!*id && (folder = strsep(&rest, "/"))) {
		find_id(folder, id);
		last = *folder ? folder : last;
		unit = is_unit(folder) ? folder : unit;
	}
	if (*id)
		name = kubernetes_name(id, root) ?: docker_name(id, root) ?:
		       podman_name_in("containers.json", id, root) ?:
		       podman_name_in("volatile-containers.json", id, root) ?: strndup(id, SHORT_ID_LENGTH);
	else if (last)
		name = unescaped(unit ?: last);
	free(folders);
	return name;
}

bool st_container_matches(const char *name, const char *typed)
{
	const char *first = strchr(name, '_'), *last = strrchr(name, '_');
	size_t length = strlen(typed);
	bool begins = !strncmp(name, typed, length);

	if (begins && (!name[length] || !strcmp(name + length, ".service") || !strcmp(name + length, ".scope")))
		return true;
	return first != last && strchr(first + 1, '_') == last &&
	       ((begins && name + length == first) || !strcmp(last + 1, typed));
}
