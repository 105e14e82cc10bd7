use stage::{Json, Time};

use super::*;

fn reply(call: impl FnOnce(*mut Buffer) -> i32) -> (i32, Json) {
    let mut out = Buffer { data: ptr::null_mut(), len: 0 };
    let status = call(&raw mut out);
    let json = serde_json::from_slice(unsafe { CStr::from_ptr(out.data.cast()) }.to_bytes()).unwrap();
    unsafe { callboard_free_buffer(&raw mut out) };
    unsafe { callboard_free_buffer(&raw mut out) };
    (status, json)
}

fn call(world: *mut World, name: &CStr, json: &str) -> (i32, Json) {
    reply(|out| unsafe { callboard_call(world, name.as_ptr(), json.as_ptr(), json.len(), out) })
}

#[test]
fn a_panic_halfway_through_a_write_costs_that_call_alone() {
    let world = callboard_create(1);
    assert_eq!(call(world, c"step", r#"{"dt": 5}"#).0, 200);
    let half_done = |world: &World| {
        world.write(|stage| {
            stage.advance(Time::HOUR, false);
            panic!("a bug")
        })
    };
    let (status, problem) = reply(|out| unsafe { answer(world, out, half_done) });
    assert_eq!((status, problem["code"].as_str()), (500, Some("internal")));
    assert_eq!(call(world, c"step", r#"{"dt": 1}"#).1["time"], 6);
    unsafe { callboard_free(world) };
}

#[test]
fn bad_arguments_are_problems() {
    let world = callboard_create(1);
    let files = [(c"a.yaml", "entities: ["), (c"b.JSON", "{")].map(|(name, text)| File {
        name: name.as_ptr(),
        data: text.as_ptr(),
        len: text.len(),
    });
    let (_, unparsable) = reply(|out| unsafe { callboard_content(world, files.as_ptr(), 2, 0, out) });
    assert_eq!(unparsable["diagnostics"][1]["file"], "b.JSON");
    let refusals = [
        (call(ptr::null_mut(), c"step", ""), 400, "bad_argument"),
        (call(world, c"\xff", ""), 400, "bad_argument"),
        (call(world, c"stpe", ""), 404, "unknown_call"),
        (call(world, c"step", "{"), 400, "unparsable"),
        (call(world, c"step", r#"{"dt": -1}"#), 422, "invalid"),
        (reply(|out| unsafe { callboard_load(world, ptr::null(), 3, out) }), 400, "bad_argument"),
        (reply(|out| unsafe { callboard_load(world, ptr::null(), 0, out) }), 422, "damaged_save"),
    ];
    for ((status, problem), expected, code) in refusals {
        assert_eq!((status, problem["code"].as_str()), (expected, Some(code)));
    }
    assert_eq!(unsafe { callboard_save(world, ptr::null_mut()) }, 200);
    unsafe { callboard_free(world) };
}

fn merge(world: *mut World, files: &[(String, Vec<u8>)]) -> (i32, Json) {
    let names: Vec<_> = files.iter().map(|(name, _)| std::ffi::CString::new(name.as_str()).unwrap()).collect();
    let file = |(name, (_, data)): (&std::ffi::CString, &(String, Vec<u8>))| File {
        name: name.as_ptr(),
        data: data.as_ptr(),
        len: data.len(),
    };
    let files: Vec<_> = names.iter().zip(files).map(file).collect();
    reply(|out| unsafe { callboard_merge_files(world, files.as_ptr(), files.len(), out) })
}

fn read_folder(folder: &std::path::Path, name: &str, files: &mut Vec<(String, Vec<u8>)>) {
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = format!("{name}/{}", entry.file_name().display());
        match std::fs::read(entry.path()) {
            Ok(bytes) => files.push((name, bytes)),
            Err(_) => read_folder(&entry.path(), &name, files),
        }
    }
}

#[test]
fn a_folder_is_taken_in_any_order_and_a_patch_can_delete() {
    let mut files = Vec::new();
    read_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/village").as_ref(), "village", &mut files);
    assert!(files.iter().any(|(name, _)| name.contains("/scenarios/")));
    files
        .extend(["notes.txt", ".git/x.yaml", "~$a.csv", "a.schema.json"].map(|n| (format!("village/{n}"), "[".into())));
    files.push(("village/extra.yaml".into(), "actions: {juggle: {}}".into()));
    let worlds = [(); 2].map(|()| callboard_create(1));
    let hashes = worlds.map(|world| {
        files.reverse();
        assert_eq!(merge(world, &files).0, 200);
        call(world, c"get_world", "").1["hash"].clone()
    });
    assert_eq!(hashes[0], hashes[1]);

    let juggles = || call(worlds[0], c"get_content", "").1["actions"].get("juggle").is_some();
    assert_eq!(merge(worlds[0], &[("village/notes.txt".into(), Vec::new())]).1["code"], "bad_argument");
    assert!(juggles());
    files.pop();
    assert_eq!((merge(worlds[0], &files).0, juggles()), (200, false));
    worlds.into_iter().for_each(|world| unsafe { callboard_free(world) });
}

#[test]
fn the_deepest_content_fits_the_stack_that_the_header_asks_for() {
    assert!(include_str!("../include/callboard.h").contains("#define CALLBOARD_STACK_SIZE (1024 * 1024)"));
    let nested = |depth, open: &str, inner: &str, close: &str| open.repeat(depth) + inner + &close.repeat(depth);
    let sum = nested(46, "abs(", &("self.n + ".repeat(140) + "1"), ")");
    let leaf = nested(45, "{sequence: [", &format!("{{set: 'self.n = {sum}'}}, {{wait: 5}}"), "]}");
    let caller = |n: usize| {
        let call = format!("{{subtree: t{}()}}", n + 1);
        format!("  t{n}: {{run: {}}}\n", nested(10, "{with_cleanup: {cleanup: {wait: 1}, run: ", &call, "}}"))
    };
    let content = format!(
        "attributes: {{n: {{type: number}}}}\ntrees:\n{}  t28: {{run: {leaf}}}\ntasks: {{t: {{run: {{subtree: t0()}}}}}}
schedules: {{day: {{entries: [{{from: '00:00', to: '01:00', tasks: t}}]}}}}\nentities: [{{id: a, schedules: [day]}}]",
        String::from_iter((0..28).map(caller))
    );
    let play = move || {
        let world = World::new(1);
        world.content(&[("deep.yaml", content.as_bytes())], false).unwrap();
        world.call("step", br#"{"dt": 2}"#).unwrap();
        world.load(&world.save()).unwrap();
        world.call("explain_entity", br#"{"id": "a"}"#).unwrap();
        serde_json::from_slice::<Json>(&world.call("get_entity", br#"{"id": "a"}"#).unwrap()).unwrap()
    };
    let stack = if cfg!(debug_assertions) { 2 << 20 } else { 1 << 20 };
    let entity = std::thread::Builder::new().stack_size(stack).spawn(play).unwrap().join().unwrap();
    assert_eq!(entity["attrs"]["n"], 1);
}

fn http(world: &World, line: &str, headers: &str, body: &str) -> String {
    let request =
        format!("{line} HTTP/1.1\r\n{headers}Host: localhost:7879\r\nContent-Length: {}\r\n\r\n{body}", body.len());
    assert!(console::respond(world, &request.as_bytes()[..request.len() - 1]).is_empty(), "{request}");
    String::from_utf8(console::respond(world, request.as_bytes())).unwrap()
}

#[test]
fn the_console_reads_and_edits_a_world_through_bytes() {
    let world = World::new(1);
    world.content(&[("a.yaml", "entities: [{id: Ž b, tags: [x]}, {id: c}]".as_bytes())], false).unwrap();
    let (yaml, spec) = ("Content-Type: application/yaml\r\n", "# Hello\nroles: {a: {}}\nphases: [{stay: true}]\n");
    let made = http(&world, "PUT /v1/worlds/game/situations/s", yaml, spec);
    let etag = made.lines().find_map(|line| line.strip_prefix("ETag: ")).unwrap();
    let current = format!("{yaml}If-Match: {etag}\r\n");
    let once = "Idempotency-Key: k\r\n";
    for (line, headers, body, status, part) in [
        ("GET /", "", "", 200, "console/main.js"),
        ("GET /console/main.js", "", "", 200, "text/javascript"),
        ("GET /schema.json", "", "", 200, "situations"),
        ("GET /v1/worlds", "", "", 200, r#"[{"id":"game"}]"#),
        ("GET /v1/worlds/game/entities/%C5%BD%20b", "", "", 200, r#""tags":["x"]"#),
        ("GET /v1/worlds/game/assignments?npc=%C5%BD+b&npc=c&wait=5", "", "", 200, r#""npc":"c""#),
        ("GET /v1/worlds/game/situations/s", "Accept: application/yaml\r\n", "", 200, "# Hello"),
        ("POST /v1/worlds/game/situations/t/preview?mode=count", yaml, spec, 200, r#""count":2"#),
        ("POST /v1/worlds/game/scenes", "", r#"{"situation": "s"}"#, 201, r#""id":"s1""#),
        ("POST /v1/worlds/game/scenes/s1/cancel", "", "{}", 200, "aborted"),
        ("PUT /v1/worlds/game/situations/s", &current, &spec.replace("Hello", "Bye"), 200, "ETag: "),
        ("PUT /v1/worlds/game/situations/s", &current, spec, 412, "precondition_failed"),
        ("POST /v1/worlds/game/step", once, r#"{"dt": 1}"#, 200, r#""time":1,"#),
        ("POST /v1/worlds/game/step", once, r#"{"dt": 1}"#, 200, r#""time":1,"#),
        ("POST /v1/worlds/game/clock/skip", "", r#"{"dt": "1m"}"#, 200, r#""time":61"#),
        ("POST /v1/worlds/game/clock/skip", "", r#"{"dt": "999d"}"#, 422, "out_of_range"),
        ("PUT /v1/worlds/game/clock", "", r#"{"rate": 5}"#, 409, "game_keeps_time"),
        ("GET /v1/worlds/other/clock", "", "", 404, "unknown_world"),
        ("GET /console/missing.js", "", "", 404, "unknown_route"),
        ("GET /v1/worlds", "Host: game.invalid\r\n", "", 403, "foreign_host"),
        ("POST /v1/worlds/game/step", "Origin: http://localhost:1\r\n", "{}", 403, "foreign_origin"),
        ("GET /v1/worlds/game/step", "Origin: http://localhost:7879\r\n", "", 200, r#""seq":1,"time":61"#),
    ] {
        let response = http(&world, line, headers, body);
        assert!(response.starts_with(&format!("HTTP/1.1 {status} ")) && response.contains(part), "{line}: {response}");
    }
    for (request, status) in [("\0\0", 400), ("POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n", 413)] {
        assert!(console::respond(&world, request.as_bytes()).starts_with(format!("HTTP/1.1 {status} ").as_bytes()));
    }
}
