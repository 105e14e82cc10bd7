//! A world inside a C library, loaded as a game engine loads it. Any release's will do.

use std::ffi::{CString, c_char, c_void};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::local::Door;

#[repr(C)]
struct Buffer {
    data: *mut u8,
    len: usize,
}

type Create = unsafe extern "C" fn(u64) -> *mut c_void;
type Call = unsafe extern "C" fn(*mut c_void, *const c_char, *const u8, usize, *mut Buffer) -> i32;
type FreeBuffer = unsafe extern "C" fn(*mut Buffer);
type Free = unsafe extern "C" fn(*mut c_void);

pub struct LibraryWorld {
    world: *mut c_void,
    call: Call,
    free_buffer: FreeBuffer,
    free: Free,
}

// SAFETY, throughout: the types are those of `ffi/include/callboard.h`, and the library stays loaded.
#[allow(unsafe_code)]
impl LibraryWorld {
    /// `folder` has the library.
    pub fn new(folder: &Path, seed: u64) -> Result<Self> {
        let path = folder.join(libloading::library_filename("callboard_ffi"));
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&path).with_context(|| format!("{path:?}"))?));
            Ok(Self {
                call: *library.get(b"callboard_call")?,
                free_buffer: *library.get(b"callboard_free_buffer")?,
                free: *library.get(b"callboard_free")?,
                world: library.get::<Create>(b"callboard_create")?(seed),
            })
        }
    }
}

#[allow(unsafe_code)]
impl Door for LibraryWorld {
    fn call(&mut self, name: &str, request: &str) -> Result<String> {
        let (name, mut out) = (CString::new(name)?, Buffer { data: std::ptr::null_mut(), len: 0 });
        let (status, reply) = unsafe {
            let status = (self.call)(self.world, name.as_ptr(), request.as_ptr(), request.len(), &raw mut out);
            let reply = std::slice::from_raw_parts(out.data, out.len).to_vec();
            (self.free_buffer)(&raw mut out);
            (status, String::from_utf8(reply)?)
        };
        ensure!(status == 200, "{name:?} gave {status}: {reply}");
        Ok(reply)
    }
}

#[allow(unsafe_code)]
impl Drop for LibraryWorld {
    fn drop(&mut self) {
        unsafe { (self.free)(self.world) }
    }
}
