//! What tells the server to stop.

use std::io;

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

type Reasons = UnboundedSender<&'static str>;

/// Gives a reason each time that the server is asked to stop.
pub(super) fn stop_requests(exit_with_parent: bool) -> io::Result<UnboundedReceiver<&'static str>> {
    let (reasons, requests) = mpsc::unbounded_channel();
    follow_signals(&reasons)?;
    if exit_with_parent {
        follow_parent(reasons)?;
    }
    Ok(requests)
}

#[cfg(unix)]
fn follow_signals(reasons: &Reasons) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    for (kind, name) in [(SignalKind::interrupt(), "SIGINT"), (SignalKind::terminate(), "SIGTERM")] {
        let (mut signals, reasons) = (signal(kind)?, reasons.clone());
        tokio::spawn(async move { while signals.recv().await.is_some() && reasons.send(name).is_ok() {} });
    }
    // A write past a limit on file size should fail like one to a full disk, not end the process.
    const SIGXFSZ: i32 = 25;
    signal(SignalKind::from_raw(SIGXFSZ)).map(drop)
}

#[cfg(windows)]
fn follow_signals(reasons: &Reasons) -> io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupts, mut breaks, mut closes, mut shutdowns) =
        (ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?);
    let reasons = reasons.clone();
    tokio::spawn(async move {
        loop {
            let reason = tokio::select! {
                _ = interrupts.recv() => "Ctrl-C",
                _ = breaks.recv() => "Ctrl-Break",
                _ = closes.recv() => "its window has closed",
                _ = shutdowns.recv() => "the system is shutting down",
            };
            if reasons.send(reason).is_err() {
                return;
            }
        }
    });
    Ok(())
}

#[cfg(unix)]
fn follow_parent(reasons: Reasons) -> io::Result<()> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;
    use std::os::unix::process::parent_id;

    // A terminal or /dev/null says nothing about the parent.
    let input = io::stdin().as_fd().try_clone_to_owned().and_then(|input| std::fs::File::from(input).metadata());
    if input.is_ok_and(|input| input.file_type().is_fifo() || input.file_type().is_socket()) {
        follow_input(reasons.clone());
    }
    let parent = parent_id();
    tokio::spawn(async move {
        while parent_id() == parent {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
        reasons.send("the parent has ended")
    });
    Ok(())
}

#[cfg(windows)]
fn follow_parent(reasons: Reasons) -> io::Result<()> {
    use super::windows_parent::{Parent, input_is_pipe};

    if input_is_pipe() {
        follow_input(reasons.clone());
    }
    match Parent::open() {
        Ok(parent) => drop(std::thread::spawn(move || {
            parent.wait_for_end();
            reasons.send("the parent has ended")
        })),
        Err(_) if input_is_pipe() => {}
        Err(error) => {
            let advice = "give the server a pipe for its standard input";
            return Err(io::Error::other(format!("--exit-with-parent cannot follow the parent: {error}; {advice}")));
        }
    }
    Ok(())
}

fn follow_input(reasons: Reasons) {
    std::thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        reasons.send("standard input has closed")
    });
}
