//! The `astarte` command. Only the allocator is chosen here, since a program can have just one.

mod allocator;

fn main() -> std::process::ExitCode {
    astarte::main()
}
