//! Following the parent process on Windows, where a process keeps its parent's id after that has ended.

#![allow(unsafe_code)]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, FILETIME, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetProcessTimes, INFINITE, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    WaitForSingleObject,
};

/// Under a parent with no console there is no standard input at all, and reading it ends at once.
pub(super) fn input_is_pipe() -> bool {
    // SAFETY: it takes any handle, even none.
    unsafe { GetFileType(io::stdin().as_raw_handle()) == FILE_TYPE_PIPE }
}

/// None if it has ended already.
pub(super) struct Parent(Option<OwnedHandle>);

impl Parent {
    pub(super) fn open() -> io::Result<Self> {
        // SAFETY: it takes no pointer, and gives a new handle or none.
        match unsafe { own(OpenProcess(PROCESS_SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, 0, parent_id()?)) } {
            Ok(process) => {
                // SAFETY: it takes nothing.
                let own_start = start_time(unsafe { GetCurrentProcess() })?;
                // A later process may have been given the parent's id.
                Ok(Self((start_time(process.as_raw_handle())? <= own_start).then_some(process)))
            }
            Err(error) if error.raw_os_error() == Some(ERROR_INVALID_PARAMETER as i32) => Ok(Self(None)),
            Err(error) => Err(error),
        }
    }

    pub(super) fn wait_for_end(self) {
        if let Some(process) = self.0 {
            // SAFETY: the handle is open until the wait is over.
            unsafe { WaitForSingleObject(process.as_raw_handle(), INFINITE) };
        }
    }
}

/// `handle` must be what a call has just given: a new handle, or its sign of failure.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: nothing else has it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

fn parent_id() -> io::Result<u32> {
    // SAFETY: it takes no pointer, and gives a new handle or none.
    let processes = unsafe { own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) }?;
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..PROCESSENTRY32W::default() };
    let mut next: unsafe extern "system" fn(HANDLE, *mut PROCESSENTRY32W) -> i32 = Process32FirstW;
    // SAFETY: the handle is open, and `entry` says how large it is.
    while unsafe { next(processes.as_raw_handle(), &raw mut entry) } != 0 {
        if entry.th32ProcessID == std::process::id() {
            return Ok(entry.th32ParentProcessID);
        }
        next = Process32NextW;
    }
    Err(io::Error::last_os_error())
}

fn start_time(process: HANDLE) -> io::Result<(u32, u32)> {
    let [mut start, mut end, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: all four can be written to.
    if unsafe { GetProcessTimes(process, &raw mut start, &raw mut end, &raw mut kernel, &raw mut user) } == 0 {
        return Err(io::Error::last_os_error());
    }
    Ok((start.dwHighDateTime, start.dwLowDateTime))
}
