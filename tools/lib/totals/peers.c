// SPDX-License-Identifier: GPL-2.0
/* Which peer each socket is a connection to. */
#include <stdio.h>
#include <string.h>

#include "totals/join.h"
#include "util/peers.h"

static bool is_socket(const struct systrace_file_total *file)
{
	return file->type == ST_TYPE_NET || file->type == ST_TYPE_UNIX;
}

/* An older module marked no server's socket, and none marks those of a listener without a backlog. */
static bool listens(const struct systrace_file_total *file)
{
	return file->type == ST_TYPE_NET && !strstr(file->name, "->") &&
	       (file->serves || !strncmp(file->name, "tcp:", 4));
}

/* The listener that a connection with this own end came from, if one was seen. */
static const char *find_listener(const struct st_dict *listeners, const char *own)
{
	static const char *const anywhere[] = { "0.0.0.0", "[::]" };
	const char *found = st_dict_get(listeners, own, strlen(own));
	char name[2 * ST_PEER_MAX];

	for (size_t i = strchr(own, '[') ? 1 : 0; !found && i < ARRAY_SIZE(anywhere); i++) {
		snprintf(name, sizeof(name), "%.*s:%s%s", (int)strcspn(own, ":"), own, anywhere[i], strrchr(own, ':'));
		found = st_dict_get(listeners, name, strlen(name));
	}
	return found;
}

static int find_peer(struct systrace_totals *totals, const struct st_dict *listeners,
		     struct systrace_file_total *file)
{
	char peer[ST_PEER_MAX];
	const char *listener;

	if (!st_peer_name(file->name, true, peer))
		return 0;
	listener = file->type == ST_TYPE_NET ? find_listener(listeners, peer) : NULL;
	file->serves |= listener && strncmp(peer, "udp:", 4) != 0;
	if (!st_peer_name(file->name, file->serves, peer))
		return 0;
	file->peer = st_totals_intern(totals, file->serves && listener ? listener : peer, ST_PEER_MAX);
	return file->peer ? 0 : -ENOMEM;
}

int st_totals_find_peers(struct systrace_totals *totals)
{
	struct st_dict listeners = {};
	char peer[ST_PEER_MAX];
	int err = 0;

	st_array_for_each(file, &totals->files) {
		struct st_dict_entry *entry;

		if (!listens(file) || !st_peer_name(file->name, true, peer))
			continue;
		entry = st_dict_add(&listeners, peer, strlen(peer));
		if (entry)
			entry->value = entry->key;
		else
			err = -ENOMEM;
	}
	st_array_for_each(file, &totals->files)
		if (!err && is_socket(file))
			err = find_peer(totals, &listeners, file);
	st_dict_free(&listeners);
	return err;
}
