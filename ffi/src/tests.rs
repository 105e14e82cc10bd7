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
