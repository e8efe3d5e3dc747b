// SPDX-License-Identifier: GPL-2.0
#include "util/peers.h"

#include <stdio.h>
#include <string.h>

/* Java reaches IPv4 addresses through IPv6 sockets. */
#define MAPPED "[::ffff:"

bool st_peer_name(const char *socket, bool serves, char peer[ST_PEER_MAX])
{
	const char *own = strchr(socket, ':'), *arrow, *end, *bracket;
	int prefix, length;

	if (!own++)
		return false;
	prefix = (int)(own - socket);
	if (!strncmp(socket, "unix:", prefix))
		return *own != '[' && snprintf(peer, ST_PEER_MAX, "%s", socket) > 0;
	arrow = strstr(own, "->");
	if (!strchr(own, ':') || (!arrow && !serves))
		return false;
	end = serves ? own : arrow + 2;
	length = (int)(serves && arrow ? (size_t)(arrow - own) : strlen(end));
	bracket = strncmp(end, MAPPED, strlen(MAPPED)) ? NULL : memchr(end, ']', length);
	if (bracket && memchr(end, '.', length))
		snprintf(peer, ST_PEER_MAX, "%.*s%.*s%.*s", prefix, socket, (int)(bracket - end - strlen(MAPPED)),
			 end + strlen(MAPPED), (int)(end + length - bracket - 1), bracket + 1);
	else
		snprintf(peer, ST_PEER_MAX, "%.*s%.*s", prefix, socket, length, end);
	return true;
}
