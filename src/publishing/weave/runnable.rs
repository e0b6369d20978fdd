//! The programs of a page, in the form in which a reader can change and run them.

use std::ops::Range;
use std::path::PathBuf;

use super::OutputFormat;

#[derive(Default)]
pub struct Runnable {
    /// Its listings and panels have this as `data-program`. The document's own program is 0.
    pub number: usize,
    /// The code of each listing.
    pub listings: Vec<String>,
    /// The document's marked lines that each listing holds. A sample has none.
    pub lines: Vec<Range<usize>>,
    /// Each listing as it stands in the master, if the page may show that.
    pub solved: Vec<String>,
    /// The files that it imports, as paths from the document's folder.
    pub imports: Vec<PathBuf>,
    pub format: Option<OutputFormat>,
}

impl Runnable {
    /// For each listing that has a hole, its first line and its code in the master.
    pub fn solutions(&self) -> impl Iterator<Item = (usize, &str)> {
        let listings = self.lines.iter().zip(self.listings.iter().zip(&self.solved));
        let with_holes = listings.filter(|(_, (shown, solved))| shown != solved && !solved.is_empty());
        with_holes.map(|(lines, (_, solved))| (lines.start, &**solved))
    }
}
