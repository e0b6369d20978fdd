//! What every command needs of the machine that it runs on: files, the terminal and Ctrl-C.

pub mod archive;
pub mod files;
pub mod host;
pub mod interrupt;
pub mod manual;
pub mod stdout;
pub mod terminal;
