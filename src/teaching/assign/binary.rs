//! Finds an astarte that will run on Gradescope's machines.

use std::path::Path;
use std::{env, fs};

use regex::bytes::regex;

use crate::system::files;
use crate::system::terminal;

/// Gradescope's Ubuntu 22.04 image has version 2.35 of the GNU C library.
const NEWEST_GLIBC: u32 = 35;

/// The bytes of the binary at `given`, or else of this one.
pub fn choose(given: Option<&Path>) -> Result<Vec<u8>, String> {
    let Some(path) = given else {
        let own = env::current_exe().and_then(fs::read).map_err(|error| format!("cannot be read ({error})"));
        return own.and_then(|own| misfit(&own).map_or(Ok(own), Err)).map_err(|why| {
            format!(
                "the Gradescope package needs another astarte, since this one {why}.\n\
                 Give --grader-binary the one that `cargo standalone` builds on x86-64 Linux."
            )
        });
    };
    let binary = files::read_regular(path).map_err(|error| files::cannot_read(path, &error))?;
    match misfit(&binary) {
        Some(why) if !is_for_linux(&binary) => return Err(format!("{} {why}", path.display())),
        // The instructor may have chosen a newer image.
        Some(why) => terminal::report_warning(format!("{} {why}", path.display())),
        None => {}
    }
    Ok(binary)
}

fn misfit(binary: &[u8]) -> Option<String> {
    if !is_for_linux(binary) {
        return Some("is not a program for x86-64 Linux".into());
    }
    let needed = glibc_needed(binary).filter(|needed| *needed > NEWEST_GLIBC)?;
    Some(format!("needs glibc 2.{needed}, and Gradescope's Ubuntu 22.04 has 2.{NEWEST_GLIBC}"))
}

/// Reads the ELF header: 64 bits, little-endian, System V or Linux, x86-64.
fn is_for_linux(binary: &[u8]) -> bool {
    matches!(binary, [0x7f, b'E', b'L', b'F', 2, 1, _, 0 | 3, ..]) && binary.get(18..20) == Some(&[0x3e, 0])
}

/// The versions that a program needs are strings of their own in it.
fn glibc_needed(binary: &[u8]) -> Option<u32> {
    let versions = regex!(r"GLIBC_2\.([0-9]+)[.0-9]*\x00");
    versions.captures_iter(binary).filter_map(|it| str::from_utf8(&it[1]).ok()?.parse().ok()).max()
}

#[cfg(test)]
mod tests {
    use super::misfit;

    fn elf(machine: u8, glibc_versions: &[&str]) -> Vec<u8> {
        let mut binary = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0".to_vec();
        binary.extend([machine, 0]);
        binary.extend(glibc_versions.iter().flat_map(|version| format!("GLIBC_{version}\0").into_bytes()));
        binary
    }

    #[test]
    fn a_binary_fits_by_its_system_its_processor_and_its_c_library() {
        assert_eq!(misfit(&elf(0x3e, &[])), None);
        assert_eq!(misfit(&elf(0x3e, &["2.2.5", "2.35", "2.9"])), None);
        assert!(misfit(&elf(0x3e, &["2.2.5", "2.36"])).unwrap().starts_with("needs glibc 2.36"));
        for other in [&elf(0xb7, &[])[..], b"MZ", b""] {
            assert_eq!(misfit(other).unwrap(), "is not a program for x86-64 Linux");
        }
    }
}
