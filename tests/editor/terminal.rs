//! The prompt, on a pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};

use crate::support::{PATIENCE, Scratch};

struct Terminal(PtySession);

impl Terminal {
    fn start(scratch: &Scratch, args: &[&str]) -> Self {
        let mut command = scratch.command(args);
        command.env("TERM", "xterm");
        Self(spawn_command(command, Some(PATIENCE.as_millis() as u64)).unwrap())
    }

    /// Waits for the line editor, which turns on bracketed paste, and then types.
    #[track_caller]
    fn press(&mut self, keys: &str, answer: &str) {
        self.0.exp_string("\x1b[?2004h").unwrap();
        self.interject(keys, answer);
    }

    #[track_caller]
    fn interject(&mut self, keys: &str, answer: &str) {
        self.0.send(keys).and_then(|_| self.0.flush()).unwrap();
        self.0.exp_string(answer).unwrap();
    }

    fn leave(mut self) {
        self.press("\x04", "");
        self.0.exp_eof().unwrap();
    }
}

#[test]
fn a_search_gives_its_results_in_turn_and_ctrl_c_stops_one_that_runs_away() {
    let scratch = Scratch::with(&[]);
    let mut terminal = Terminal::start(&scratch, &["repl"]);
    terminal.press("Define double(?x) =\r", "");
    terminal.press("  2 * x.\r", "double : Integer -> Integer");
    terminal.press("each [1,2,3]\r", "1 : Integer   (; for more)");
    terminal.press(";\r", "2 : Integer   (; for more)");
    terminal.press(";\r", "3 : Integer\r\n");
    terminal.press(";\r", "No more results.");
    terminal.press("Import \"collect/choice\".\r", "");
    terminal.press("Writeln[$(6 * 7)]. {eachFrom 1 < 0}\r", "42\r\n");
    terminal.interject("\x03", "Stopped.");
    terminal.press("doub\t 50\r", "100 : Integer");
    terminal.press("Write[\"Line? \"]. readLine bxStdin\r", "");
    terminal.press("\x03", "Stopped.");
    terminal.press("\x1b[A\r", "");
    terminal.press("yes\r", "\"yes\" : String");
    terminal.leave();
}

#[test]
fn the_file_is_read_again_only_when_asked_and_the_history_lasts() {
    let scratch = Scratch::with(&[("a.ast", "Let n = 1.")]);
    let mut terminal = Terminal::start(&scratch, &["repl", "a.ast"]);
    terminal.press("n\r", "1 : Integer");
    scratch.write("a.ast", "Let n = oops.");
    terminal.press(":reload\r", "The file was not loaded.");
    terminal.press("n\r", "1 : Integer");
    scratch.write("a.ast", "Let n = 2.");
    terminal.press(":reload\r", "Loaded a.ast.");
    terminal.press("n + 5\r", "7 : Integer");
    terminal.leave();

    let mut terminal = Terminal::start(&scratch, &["repl", "a.ast"]);
    terminal.press("\x1b[A\r", "7 : Integer");
    terminal.leave();
}
