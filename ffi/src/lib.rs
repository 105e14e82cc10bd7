//! Callboard as a C library. `include/callboard.h` says what each function needs of its caller.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod allocator;
mod console;
mod files;
mod world;

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use stage::{Problem, Result};

pub use world::World;

#[repr(C)]
pub struct Buffer {
    data: *mut u8,
    len: usize,
}

#[repr(C)]
pub struct File {
    name: *const c_char,
    data: *const u8,
    len: usize,
}

fn bad_argument(what: &str) -> Problem {
    Problem::new(400, "bad_argument", what)
}

unsafe fn slice<'a, T>(data: *const T, len: usize) -> Result<&'a [T]> {
    match len {
        0 => Ok(&[]),
        _ if data.is_null() => Err(bad_argument("a pointer is NULL, but its length is not 0")),
        // SAFETY: the caller promises `len` readable items.
        _ => Ok(unsafe { std::slice::from_raw_parts(data, len) }),
    }
}

unsafe fn name<'a>(text: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller promises a C string.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    text.and_then(|text| text.to_str().ok()).ok_or_else(|| bad_argument("a name is NULL or not UTF-8"))
}

unsafe fn named_files<'a>(files: *const File, count: usize) -> Result<Vec<files::NamedFile<'a>>> {
    // SAFETY: the caller promises `count` files, each with a name and its bytes.
    unsafe { slice(files, count)?.iter().map(|file| Ok((name(file.name)?, slice(file.data, file.len)?))).collect() }
}

/// Runs `work`, keeps any panic on this side, and hands over its reply or problem.
unsafe fn answer(world: *const World, out: *mut Buffer, work: impl FnOnce(&World) -> Result<Vec<u8>>) -> i32 {
    // SAFETY: the caller promises NULL or a live world.
    let world = unsafe { world.as_ref() }.ok_or_else(|| bad_argument("the world is NULL"));
    let outcome = catch_unwind(AssertUnwindSafe(|| work(world?))).unwrap_or_else(|_| {
        Err(Problem::new(500, "internal", "this call met a bug in Callboard; nothing was changed"))
    });
    let (status, mut bytes) = match outcome {
        Ok(reply) => (200, reply),
        Err(problem) => (problem.status.into(), serde_json::to_vec(&problem).unwrap_or_default()),
    };
    if !out.is_null() {
        let len = bytes.len();
        bytes.push(0);
        // SAFETY: the caller promises room for a buffer.
        unsafe { out.write(Buffer { data: Box::into_raw(bytes.into_boxed_slice()).cast(), len }) };
    }
    status
}

#[unsafe(no_mangle)]
pub extern "C" fn callboard_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn callboard_create(seed: u64) -> *mut World {
    catch_unwind(|| Box::into_raw(Box::new(World::new(seed)))).unwrap_or(ptr::null_mut())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_content(
    world: *mut World,
    files: *const File,
    count: usize,
    reset: i32,
    out: *mut Buffer,
) -> i32 {
    // SAFETY: here and below, the pointers are as the header asks.
    unsafe { answer(world, out, |world| world.content(&named_files(files, count)?, reset != 0)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_merge_files(
    world: *mut World,
    files: *const File,
    count: usize,
    out: *mut Buffer,
) -> i32 {
    unsafe { answer(world, out, |world| world.merge_files(&named_files(files, count)?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_http(world: *mut World, received: *const u8, len: usize, out: *mut Buffer) -> i32 {
    unsafe { answer(world, out, |world| Ok(console::respond(world, slice(received, len)?))) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_call(
    world: *mut World,
    call: *const c_char,
    json: *const u8,
    len: usize,
    out: *mut Buffer,
) -> i32 {
    unsafe { answer(world, out, |world| world.call(name(call)?, slice(json, len)?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_save(world: *mut World, out: *mut Buffer) -> i32 {
    unsafe { answer(world, out, |world| Ok(world.save())) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_load(world: *mut World, save: *const u8, len: usize, out: *mut Buffer) -> i32 {
    unsafe { answer(world, out, |world| world.load(slice(save, len)?)) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_free_buffer(buffer: *mut Buffer) {
    if let Some(buffer) = unsafe { buffer.as_mut() }.filter(|buffer| !buffer.data.is_null()) {
        // SAFETY: `answer` made it, with one more byte than `len`.
        drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(buffer.data, buffer.len + 1)) });
        *buffer = Buffer { data: ptr::null_mut(), len: 0 };
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn callboard_free(world: *mut World) {
    if !world.is_null() {
        drop(unsafe { Box::from_raw(world) });
    }
}

#[cfg(test)]
mod tests;
