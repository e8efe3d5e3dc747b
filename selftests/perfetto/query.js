// SPDX-License-Identifier: GPL-2.0
// usage: node query.js UI_FOLDER TRACE SQL
// Loads a trace into the trace processor of Perfetto's web UI, and prints the one text that the query gives.
"use strict";

const fs = require("fs"), vm = require("vm");
const [folder, trace, sql] = process.argv.slice(2);

// Of Perfetto's trace_processor.proto.
const APPEND = 1, FINALIZE = 2, QUERY = 3, TRACE_DATA = 101, QUERY_ARGS = 103;

const varint = n => n < 128 ? [n] : [n % 128 + 128, ...varint(Math.floor(n / 128))];
const field = (number, bytes) => Buffer.concat([Buffer.from([...varint(number * 8 + 2), ...varint(bytes.length)]), bytes]);

async function main() {
	const replies = [], port = { postMessage: data => replies.push(data) };
	const worker = {
		importScripts() {},
		location: { href: "" },
		XMLHttpRequest: class {
			open(method, name) {
				this.response = fs.readFileSync(`${folder}/${name}`);
			}
			send() {}
		},
	};
	let sequence = 0;

	worker.self = worker;
	// The engine expects the globals of a web worker, and must not see Node's.
	vm.compileFunction(fs.readFileSync(`${folder}/engine_bundle.js`, "utf8"), ["process", ...Object.keys(worker)])(
		undefined, ...Object.values(worker));
	worker.onmessage({ data: port });
	// The engine is ready when it has nothing left to do.
	await new Promise(resolve => process.once("beforeExit", resolve));

	const send = (method, ...more) =>
		port.onmessage({ data: field(1, Buffer.concat([Buffer.from([8, sequence++, 16, method]), ...more])) });

	send(APPEND, field(TRACE_DATA, fs.readFileSync(trace)));
	send(FINALIZE);
	send(QUERY, field(QUERY_ARGS, field(1, Buffer.from(`select '<<<' || (${sql}) || '>>>' as answer`))));

	const text = Buffer.concat(replies).toString();

	console.log(text.match(/<<<([^']*)>>>\0/s)?.[1] ?? text);
}

main();
