//! What the `astarte` command and its pages share. Nothing here is promised to other programs.
//!
//! Like the language, it does no input or output and reads no clock, so it runs the same in a browser.

#[doc(hidden)]
pub mod judge;
#[doc(hidden)]
pub mod playground;
#[doc(hidden)]
pub mod sandbox;
#[doc(hidden)]
pub mod search_page;
