// SPDX-License-Identifier: GPL-2.0
// Links the data into a tree of rows: a process with its first thread, then its others, then its children.

// Unpacks [ns, reason, name, ...] into stretches that can be searched by time.
function stretches(begin, packed, stride) {
	const length = packed.length / stride, times = new Float64Array(length + 1);

	times[0] = begin;
	for (let i = 0; i < length; i++)
		times[i + 1] = times[i] + packed[i * stride];
	return {
		length, times,
		field: (i, n) => packed[i * stride + n],
		bucket: i => data.reasons[packed[i * stride + 1]].bucket,
		// The last stretch to begin by "time", or else the first.
		find(time) {
			let low = 0, high = length - 1;

			while (low < high) {
				const middle = (low + high + 1) >> 1;

				if (times[middle] <= time)
					low = middle;
				else
					high = middle - 1;
			}
			return low;
		},
	};
}

const path = stretches(0, data.path, 3);	// ns, reason, thread
const roots = [];
const processRows = data.processes.map(process => ({
	process, label: process.command, id: process.pid, begin: process.begin_ns, end: process.end_ns,
	children: [], threads: [], files: [], critical: process.path_ns > 0,
}));

const threadRows = data.threads.map(thread => {
	const owner = processRows[thread.process];
	const states = stretches(thread.begin_ns, thread.states, 3);
	let row = owner;

	if (owner.threads.length) {
		row = { process: owner.process, label: `{${thread.comm}}`, id: thread.tid, parent: owner,
			begin: thread.begin_ns, end: states.times[states.length], children: [] };
		owner.children.push(row);
	}
	owner.threads.push(row);
	return Object.assign(row, { states, owner });
});

for (let i = 0; i < path.length; i++) {
	const row = threadRows[path.field(i, 2)];

	if (row)
		row.critical = true;
}

for (const row of processRows) {
	row.owner = row;
	row.parent = processRows[row.process.parent];
	(row.parent ? row.parent.children : roots).push(row);
}

for (const file of data.files)
	processRows[file.process]?.files.push(file);

// Every row in the tree's order. A loop, since a chain of execs can be deeper than the stack.
const allRows = [];
for (const pending = roots.slice().reverse(); pending.length;) {
	const row = pending.pop();

	row.depth = row.parent ? row.parent.depth + 1 : 0;
	row.words = `${row.id} ${row.label} ${row.process.exe ?? ""}`.toLowerCase();
	allRows.push(row);
	for (let i = row.children.length; i--;)
		pending.push(row.children[i]);
}
