// SPDX-License-Identifier: GPL-2.0
// An event loop that serves its own requests, with libuv's threads for zlib and the synced log.
'use strict';
const { execFile } = require('child_process');
const { once } = require('events');
const fs = require('fs/promises');
const http = require('http');
const { promisify } = require('util');
const gzip = promisify(require('zlib').gzip);

const CLIENTS = 3, REQUESTS = 10;
const page = Buffer.alloc(20011, 'page');

async function ask(port) {
	const agent = new http.Agent({ keepAlive: true });

	for (let i = 0; i < REQUESTS; i++) {
		const [reply] = await once(http.get({ host: '127.0.0.1', port, agent }), 'response');

		await once(reply.resume(), 'end');
	}
	agent.destroy();
}

async function main() {
	const log = await fs.open('requests.log', 'w');
	const server = http.createServer(async (request, reply) => {
		await log.write(await gzip(page));
		await log.sync();
		reply.end(page);
	});

	await once(server.listen(0, '127.0.0.1'), 'listening');
	await Promise.all(Array.from({ length: CLIENTS }, () => ask(server.address().port)));
	server.close();
	await log.close();
	await promisify(execFile)('gzip', ['-dc', 'requests.log']);
}

main();
