//! What the operating system can tell. Only Linux tells all of it.

use std::fs;
use std::time::Duration;

/// The value of a `key: value` line in a file under `/proc`.
fn proc_field(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{file}")).ok()?;
    Some(text.lines().find(|line| line.starts_with(key))?.split_once(':')?.1.trim().to_owned())
}

pub fn describe() -> String {
    let processor = proc_field("cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.into());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let load = fs::read_to_string("/proc/loadavg").ok().and_then(|text| Some(text.split_once(' ')?.0.to_owned()));
    format!("{processor}, {cores} cores, {}, load {}", std::env::consts::OS, load.as_deref().unwrap_or("unknown"))
}

pub fn resident_bytes(process: u32) -> Option<f64> {
    let kibibytes: f64 = proc_field(&format!("{process}/status"), "VmRSS")?.strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024.0)
}

#[cfg(unix)]
#[allow(unsafe_code)]
pub fn thread_time() -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live `timespec`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    (status == 0).then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(unix))]
pub fn thread_time() -> Option<Duration> {
    None
}
