/* SPDX-License-Identifier: GPL-2.0 */
/* From a socket's name to its peer's. */
#ifndef ST_PEERS_H
#define ST_PEERS_H

#include <stdbool.h>

#define ST_PEER_MAX 128

/*
 * The far end of a client's socket, or the own end of a server's: "tcp:10.0.0.7:5432", or
 * "unix:/run/db.sock". Returns false if the socket has no such end, as a socketpair has none.
 */
bool st_peer_name(const char *socket, bool serves, char peer[ST_PEER_MAX]);

#endif /* ST_PEERS_H */
