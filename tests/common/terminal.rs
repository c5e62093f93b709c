//! The binary on a pseudo-terminal.

use rexpect::session::{Options, PtySession, spawn_with_options};

use super::{BINARY, Place};

pub const ENTER: &str = "\r";
pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const ESC: &str = "\x1b";

/// The bytes of the mark before an answered question, as the terminal's reader gives them.
const ANSWERED: &str = "\u{e2}\u{9c}\u{94}";

pub struct Terminal {
    session: PtySession,
    seen: String,
}

impl Terminal {
    /// A shell reports the exit code and the terminal's settings afterwards.
    pub fn open(place: &Place, line: &str) -> Self {
        Self::of_size(place, line, 200, 50)
    }

    pub fn of_size(place: &Place, line: &str, columns: u16, rows: u16) -> Self {
        Self::running(place, &format!("\"$0\" {line}"), columns, rows)
    }

    /// In `script`, the binary is `$0`.
    pub fn of_script(place: &Place, script: &str) -> Self {
        Self::running(place, script, 200, 50)
    }

    fn running(place: &Place, script: &str, columns: u16, rows: u16) -> Self {
        let script = format!(
            "trap : INT; stty echo cols {columns} rows {rows}; {script}; echo \"exit=$?\"; stty -a"
        );
        let mut command = place.program("/bin/sh", "-c");
        command
            .args([&script, BINARY])
            .env("TERM", "xterm")
            .env("NO_COLOR", "1");
        let options = Options::new().timeout_ms(Some(120_000));
        Self {
            session: spawn_with_options(command, options).unwrap(),
            seen: String::new(),
        }
    }

    /// Waits for `text`, then types `keys` once the prompt is reading them.
    #[track_caller]
    pub fn at(mut self, text: &str, keys: &str) -> Self {
        loop {
            self.seen += &self.session.exp_string(text).unwrap();
            self.seen += text;
            // A question is printed once more with its answer, and then nothing reads keys yet.
            let line = self.seen.rsplit('\n').next().unwrap();
            if text.is_empty() || !line.contains(ANSWERED) {
                break;
            }
        }
        std::thread::sleep(std::time::Duration::from_millis(150));
        self.session.send(keys).unwrap();
        self.session.flush().unwrap();
        self
    }

    #[track_caller]
    pub fn ends(mut self, code: i32) -> String {
        self.seen += &self.session.exp_eof().unwrap();
        let (shown, settings) = self.seen.rsplit_once("exit=").unwrap();
        assert!(settings.starts_with(&code.to_string()), "{}", self.seen);
        assert!(
            settings.contains(" echo ") && settings.contains(" icanon "),
            "{settings}"
        );
        assert!(
            shown.rfind("\x1b[?25l") <= shown.rfind("\x1b[?25h"),
            "the cursor is hidden"
        );
        shown.to_owned()
    }

    /// In `repair` of the drifted fixture: skips three recipes, and applies the one for fingerprints.
    pub fn takes_the_last_of_four(self) -> Self {
        self.at("assets: Review", ENTER)
            .at("web-cert: Review", ENTER)
            .at("assets: Review", ENTER)
            .at("gke-subnet: Apply", ENTER)
    }

    pub fn writes(self) -> String {
        self.at("What next?", ENTER).at("(y/n)", "y\r").ends(0)
    }

    /// All that was put on the screen, once no question is left.
    pub fn screen(mut self) -> String {
        let all = self.session.exp_eof().unwrap();
        let all = decoded(&(self.seen + &all)).replace('\r', "");
        all.rsplit_once("exit=").unwrap().0.to_owned()
    }
}

/// The terminal's reader takes each byte for a character.
fn decoded(read: &str) -> String {
    String::from_utf8(read.chars().map(|c| u8::try_from(c).unwrap()).collect()).unwrap()
}
