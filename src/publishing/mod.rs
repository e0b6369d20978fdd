//! The commands that make documents into something to read: one page, or a book.

pub mod book;
pub mod weave;
