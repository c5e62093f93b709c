//! A terminal for a command that `pulumi plugin run` has started.
//!
//! Pulumi gives its plugin three pipes and a process group in the background, and goes on reading
//! the terminal itself, to copy that into the first pipe. So the plugin can neither set the
//! terminal's mode nor get a key from it. Here it joins Pulumi's group, makes the terminal pass on
//! each key, and runs itself again on a pseudo-terminal, to which it relays the keys.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::{env, thread};

use rustix::fs::{Mode, OFlags};
use rustix::process::{self, Pid, Signal};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use super::signals::INTERRUPTED;
use super::terminal;

/// The name by which the second process knows itself.
const RELAYED: &str = "stackmend-relayed";

/// In the second process: makes the pseudo-terminal its own, so that Ctrl-C is a signal there.
pub fn settle_in() {
    if env::args_os().next().is_some_and(|name| name == RELAYED) {
        let _ = process::setsid().and_then(|_| process::ioctl_tiocsctty(io::stdin()));
    }
}

/// The command's exit code; `None` if it needs no relay or can have none, and is still to be run.
/// With `shows_all`, its standard output goes to the terminal too.
pub fn run(shows_all: bool) -> Option<u8> {
    let reads_stdin = env::args_os().any(|arg| arg == "-" || arg.as_bytes().ends_with(b"=-"));
    if !terminal::is_pulumi_plugin() || io::stdin().is_terminal() || reads_stdin {
        return None;
    }
    let screen = terminal::open_own()?;
    let front = termios::tcgetpgrp(&screen).ok()?;
    if process::getpgid(process::getppid()).ok()? != front {
        return None;
    }
    let settings = termios::tcgetattr(&screen).ok()?;
    process::setpgid(None, Some(front)).ok()?;
    let (mut child, pseudo) = start(&screen, shows_all).ok()?;

    let mut raw = settings.clone();
    raw.make_raw();
    // Standard output may still come through Pulumi, with bare line feeds.
    raw.output_modes = settings.output_modes;
    let _ = termios::tcsetattr(&screen, OptionalActions::Now, &raw);
    let second = Pid::from_child(&child);
    let _ = ctrlc::set_handler(move || {
        let _ = process::kill_process(second, Signal::TERM);
    });
    // Where Pulumi's own input is not the terminal, the keys wait there.
    pass_keys(io::stdin(), &pseudo);
    if let Ok(keyboard) = screen.try_clone() {
        pass_keys(keyboard, &pseudo);
    }
    // This ends, on Linux with an error, when the other side is closed.
    pass_on(&pseudo, &screen);
    let code = child.wait().ok().and_then(|status| status.code());
    let _ = termios::tcsetattr(&screen, OptionalActions::Drain, &settings);
    Some(code.map_or(INTERRUPTED, |code| code as u8))
}

/// The same command on a new pseudo-terminal like `screen`, and our side of that.
fn start(screen: &File, shows_all: bool) -> io::Result<(Child, File)> {
    let ours = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC)?;
    pty::grantpt(&ours)?;
    pty::unlockpt(&ours)?;
    let name = pty::ptsname(&ours, Vec::new())?;
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let theirs = rustix::fs::open(OsStr::from_bytes(name.as_bytes()), flags, Mode::empty())?;
    termios::tcsetwinsize(&theirs, termios::tcgetwinsize(screen)?)?;
    let stdout = if shows_all {
        theirs.try_clone()?.into()
    } else {
        Stdio::inherit()
    };
    let child = Command::new(env::current_exe()?)
        .arg0(RELAYED)
        .args(env::args_os().skip(1))
        .stdin(theirs.try_clone()?)
        .stdout(stdout)
        .stderr(theirs)
        .spawn()?;
    Ok((child, ours.into()))
}

fn pass_keys(keys: impl Read + Send + 'static, pseudo: &File) {
    if let Ok(pseudo) = pseudo.try_clone() {
        let _ = thread::Builder::new().spawn(move || pass_on(keys, &pseudo));
    }
}

/// `io::copy` may splice, which holds a pipe's lock while it waits.
fn pass_on(mut from: impl Read, mut to: &File) {
    let mut bytes = [0; 4096];
    loop {
        match from.read(&mut bytes) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Ok(length @ 1..) if to.write_all(&bytes[..length]).is_ok() => {}
            _ => return,
        }
    }
}
