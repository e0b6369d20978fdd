//! The `astarte` command.

fn main() {}
