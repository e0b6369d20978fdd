//! The WebAssembly module that runs programs in a browser.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use astarte_kit::playground::STAMP;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;

use crate::system::files::{cannot_read, read_regular};

/// Empty unless the command was built with the feature `wasm`.
static CARRIED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/module.wasm"));

/// Ends a sentence that says what a command has left undone.
pub const HOW_TO_GET_MODULE: &str =
    "this astarte has no WebAssembly module; `cargo standalone` builds one that has";

pub struct Module(Cow<'static, [u8]>);

impl Module {
    /// The one at `given`, or else the command's own, if it has one.
    pub fn find(given: Option<&Path>) -> Result<Option<Self>, String> {
        let Some(path) = given else { return Ok((!CARRIED.is_empty()).then_some(Self(CARRIED.into()))) };
        let module = read_regular(path).map_err(|error| cannot_read(path, &error))?;
        if module.starts_with(b"\0asm") && module.windows(STAMP.len()).any(|it| it == STAMP.as_bytes()) {
            return Ok(Some(Self(module.into())));
        }
        Err(format!(
            "{} is not the WebAssembly module of astarte {}: book/playground/build.sh in its source builds that",
            path.display(),
            env!("CARGO_PKG_VERSION")
        ))
    }

    /// A script that hands the module to `engine.js`. A page that is read from disk can load scripts,
    /// but cannot fetch.
    pub fn as_script(&self) -> String {
        let mut packed = Vec::new();
        GzEncoder::new(&*self.0, Compression::best()).read_to_end(&mut packed).expect("it is all in memory");
        format!("self.astarteModule = \"{}\";\n", BASE64_STANDARD.encode(packed))
    }
}
