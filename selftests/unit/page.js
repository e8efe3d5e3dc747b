// SPDX-License-Identifier: GPL-2.0
// Appended to an exported page by page.sh. Uses the page as a person would, and writes down what it saw.
"use strict";

(() => {
	const get = id => document.getElementById(id);
	const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent);
	const type = (id, text) => {
		get(id).value = text;
		get(id).dispatchEvent(new Event("input"));
	};
	const point = (node, name, more = {}) => {
		const box = node.getBoundingClientRect();

		node.dispatchEvent(new PointerEvent(name, {
			bubbles: true, clientX: box.left + box.width / 2, clientY: box.top + box.height / 2, ...more,
		}));
	};
	const click = node => ["pointerdown", "pointerup"].forEach(name => point(node, name));
	// How many pixels of a canvas have one of the page's colours.
	const pixels = (id, colour) => {
		const canvas = get(id), pen = canvas.getContext("2d");
		const words = new Uint32Array(pen.getImageData(0, 0, canvas.width, canvas.height).data.buffer);

		pen.fillStyle = getComputedStyle(document.documentElement).getPropertyValue("--" + colour);
		const [r, g, b] = pen.fillStyle.match(/\w\w/g).map(hex => parseInt(hex, 16));

		return words.filter(word => word === (0xff000000 | b << 16 | g << 8 | r) >>> 0).length;
	};
	const rows = () => texts("#tree .name");
	const seen = {};
	const all = selector => [...document.querySelectorAll(selector)];
	const named = (selector, text) => all(selector).find(node => node.textContent.includes(text));
	const press = (node, key) => node.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
	const cells = selector => all(selector).map(row => [...row.children].map(node => node.textContent));
	const pairs = id => Object.fromEntries(cells(`#${id} > div`));
	const keyed = (heads, row) => Object.fromEntries(heads.map((head, i) => [head, row[i]]));
	const table = id => cells(`#${id} tbody tr`).map(row => keyed(texts(`#${id} th`), row));
	const wholeTable = id => {
		named(`#${id} .more`, "Show all")?.click();
		return table(id);
	};
	const causes = () => cells("#causes li > *").map(([time, share, , words]) => ({ time, share, words }));
	const inView = node => {
		const box = node.getBoundingClientRect();

		return box.height > 0 && box.top >= -1 && box.bottom <= innerHeight + 1;
	};
	const scroll = (id, top) => {
		get(id).scrollTop = top;
		get(id).dispatchEvent(new Event("scroll"));
	};
	// Far enough from the last click to be no double click.
	let side = 0;
	const clickRow = node => ["pointerdown", "pointerup"].forEach(name =>
		point(node, name, { clientX: node.getBoundingClientRect().left + (name === "pointerup" ? side++ : side) % 2 * 8 }));
	const finish = () => document.body.replaceChildren("SEEN:" +
		btoa([...new TextEncoder().encode(JSON.stringify(seen))].map(byte => String.fromCharCode(byte)).join("")));

	function functions() {
		const frames = () => Object.fromEntries(all("#flame-graph .flame:not(.above)").reverse().map(node =>
			[node.textContent, { width: parseFloat(node.style.width), title: node.title, colours: node.style.background }]));

		seen.everything = frames();
		type("flame-search", "BURN_");
		seen.matches = { text: get("flame-matches").textContent, names: [...new Set(texts("#flame-graph .matched"))].sort() };
		type("flame-search", "");
		named("#flame-graph .flame", "burn_awaited").click();
		seen.zoomed = frames();
		get("flame-reset").click();
		get("flame-path").click();
		seen.path = frames();
	}

	function everyFile() {
		const found = new Map();

		for (let top = 0; top < get("file-list").scrollHeight; top += get("file-list").clientHeight) {
			scroll("file-list", top);
			cells("#file-list .row").forEach(row => found.set(row[0], keyed(texts("#file-head button"), row)));
		}
		return [...found.values()];
	}

	const figures = () => ({
		buckets: cells("#buckets tbody tr").map(row => ({ path: row[2], threads: row[5] })),
		apart: get("set-apart").textContent, waits: wholeTable("waits"), files: everyFile(), causes: causes(),
	});

	function readFigures() {
		Object.assign(seen, {
			facts: pairs("facts"), dark: matchMedia("(prefers-color-scheme: dark)").matches,
			background: getComputedStyle(document.body).backgroundColor, usual: figures(),
			neighbours: wholeTable("neighbours"), width: innerWidth,
			overflows: document.documentElement.scrollWidth > innerWidth,
			name_width: document.querySelector("#file-list .name").clientWidth,
		});
		named("#causes button", "smaller cause")?.click();
		seen.all_causes = causes();
		get("connections").click();
		get("idle").click();
		seen.toggled = figures();
		get("idle").click();
		get("connections").click();
	}

	function useCauses() {
		const cause = named("#causes button", "[request]");

		cause.focus();
		seen.cause = { focused: document.activeElement === cause };
		cause.click();
		Object.assign(seen.cause, {
			row: texts("#tree .selected .name")[0], focus: document.activeElement.id,
			in_view: inView(document.querySelector("#tree .selected")) && inView(get("details-facts")),
		});
	}

	function useThreads() {
		type("search", "spare");
		seen.pool = { matches: get("matches").textContent, tid: texts("#tree .id")[5] };
		clickRow(named("#tree .row", "\u00d732").querySelector(".fold"));
		seen.pool.folded = rows();
		type("search", seen.pool.tid);
		press(get("tree"), "End");
		seen.thread = { matches: get("matches").textContent, name: get("details-command").textContent,
				...pairs("details-facts"), time: cells("#details-time tr").slice(1) };
		type("search", "");
		get("only-path").click();
		press(get("tree"), "Home");
		seen.path_rows = ["", "ArrowLeft", "ArrowRight"].map(key => {
			press(get("tree"), key);
			return rows().length;
		});
		get("only-path").click();
	}

	function useFiles() {
		const sortBy = title => {
			scroll("file-list", 200);
			named("#file-head button", title).click();
			return { top: get("file-list").scrollTop, first: texts("#file-list .name")[0] };
		};

		seen.sorts = [sortBy("Name"), sortBy("Name")];
		type("file-search", "/mnt/disk/f2");
		scrollTo(0, 0);
		press(get("file-list"), "ArrowDown");
		seen.users = { rows: table("users-table"), in_view: inView(get("users-table")) };
		document.querySelector("#users-table td button").click();
		seen.users.leads_to = get("details-command").textContent;
		type("file-search", "libc.so");
		point(document.querySelector("#file-list .name"), "click");
		seen.libc_users = wholeTable("users-table").map(user => Number(user.Pid));
		named("#users-table td button", "redis-server").click();
		seen.own_files = { first: table("details-files"), all: wholeTable("details-files") };
	}

	function useTimeline() {
		const tipAfter = action => {
			point(get("overview"), "pointermove");

			const before = !get("tip").hidden;

			action();
			return [before, !get("tip").hidden];
		};

		seen.tips = [tipAfter(() => scroll("tree", 30)), tipAfter(() => press(document.body, "w")),
			     tipAfter(() => get("zoom-all").click())];
		// The last row in sight is cut, so the first click scrolls. The second goes to whatever is then there.
		scroll("tree", 0);
		get("tree").scrollIntoView({ block: "end" });

		const last = all("#tree .name").at(-1);
		const at = { bubbles: true, clientX: 200, clientY: get("tree").getBoundingClientRect().bottom - 2 };

		for (const name of ["pointerdown", "pointerup", "pointerdown", "pointerup"])
			document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(new PointerEvent(name, at));
		seen.twice = { clicked: last.textContent, selected: texts("#tree .selected .name")[0],
			       tid: Number(texts("#tree .selected .id")[0]), shown_ns: view.to - view.from,
			       moved: !document.elementFromPoint(at.clientX, at.clientY).closest(".selected") };
	}

	draw();
	if (location.search === "?functions") {
		functions();
		return finish();
	}
	if (location.search === "?figures" || location.search === "?service") {
		readFigures();
		if (location.search === "?service")
			[useCauses, useThreads, useFiles, useTimeline].forEach(use => use());
		return finish();
	}
	Object.assign(seen, {
		title: document.title, command: get("command").textContent, causes: texts("#causes .cause"),
		facts: texts("#facts dd"), warnings: texts(".warning"), rows: rows(), files: texts("#file-list .name"),
		pixels: { disk: pixels("timeline", "disk"), path: pixels("timeline", "path"), net: pixels("timeline", "net"),
			  overview: pixels("overview", "oncpu") },
		path_ns: path.times[path.length], wall_ns: data.wall_ns,
	});

	get("tree").scrollTop = 1e9;
	get("tree").dispatchEvent(new Event("scroll"));
	seen.last_row = rows().at(-1);
	click([...document.querySelectorAll("#tree .name")].at(-1));
	seen.details = get("details").hidden ? null : get("details-command").textContent;
	seen.detail_files = texts("#details-files .name");

	type("search", location.hash.slice(1));
	seen.found = rows();
	type("search", "");
	get("tree").scrollTop = 0;
	get("only-path").click();
	seen.on_path = get("matches").textContent;
	get("only-path").click();
	click(document.querySelector("#tree .fold"));
	seen.folded = rows();
	click(document.querySelector("#tree .fold"));

	point(get("overview"), "pointermove");
	seen.tip = get("tip").hidden ? null : get("tip").textContent;
	get("zoom-in").click();
	seen.zoomed = [view.from / wall, view.to / wall];
	point(get("overview"), "pointerdown");
	point(get("overview"), "pointermove", { buttons: 1, clientX: 1e6 });
	point(get("overview"), "pointerup");
	seen.dragged = [view.from / wall, view.to / wall];
	get("zoom-all").click();

	type("file-search", "PART7.h");
	seen.found_files = texts("#file-list .name");
	seen.elements = document.querySelectorAll("*").length;
	seen.foreign = document.querySelectorAll("img, [src], [href], [onerror]").length;
	seen.scripts = document.scripts.length;

	// A frame of scrolling and zooming, with its layout and pixels forced, for the benchmark.
	if (location.search === "?frames") {
		const costs = [];

		for (let i = 0; i < 100; i++) {
			const start = performance.now();

			get("tree").scrollTop = i * 997;
			tree.render();
			zoom(i % 20 < 10 ? 0.7 : 1 / 0.7);
			draw();
			get("timeline").getContext("2d").getImageData(0, 0, 1, 1);
			costs.push(performance.now() - start);
		}
		costs.sort((a, b) => a - b);
		seen.frame_ms = { median: costs[50], worst: costs[99] };
	}
	finish();
})();
