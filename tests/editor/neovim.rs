//! The language server in a real editor, set up as the book says.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

#[test]
fn neovim_shows_a_mistake_fixes_it_and_finds_a_definition() {
    let folder = tempfile::tempdir().unwrap();
    let page = include_str!("../../book/src/editors.md");
    let settings = page.split_once("```lua").unwrap().1.split_once("```").unwrap().0;
    let document =
        "<p>Größen</p>\n<pre>\n%+ Execute\n%+   Writeln[\"😀 &lt;\", $(sort [2, 1])].\n%+ %Execute\n</pre>\n";
    for (name, text) in
        [("init.lua", settings), ("drive.lua", include_str!("drive.lua")), ("a b.ast.html", document)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_astarte")).parent().unwrap().to_owned();
    let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let output = Command::new("nvim")
        .args(["--headless", "-n", "-i", "NONE", "-u", "init.lua", "a b.ast.html", "-c", "luafile drive.lua"])
        .current_dir(&folder)
        .env("PATH", path.unwrap())
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"].map(|name| (name, folder.path())))
        .stdin(Stdio::null())
        .output()
        .expect("this test needs nvim");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "error under: sort\nnew line: %+ Import \"collect/sort\".\ndefinition in: sort.ast.md\nunder the cursor: sort\n",
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
