//! Which of the library's names may pass a test in place of a definition that the student has left out.
//!
//! A test that does not stand alone lets those of the first release do so. If a later name could too,
//! adding `count` to the library would give marks for an old exercise's `count` to work that lacks one.

use super::ExpressionTest;

/// Never add to this.
const FIRST_LIBRARY: &str = "\
    abs allSatisfy array arrayLength assoc at atEnd? bxStdin ceiling char column columns commandLine \
    contents Decrement diagLR diagRL digit? distinct? div downto drop dup each eachFrom elements \
    emptyTable error escapeHtml even? filter fixed flatten floor gcd head Ignore in Increment indexed \
    insert keyMember? last left length letter? lfold lines map MapProc matrix max maximum min minimum mod \
    ncols nil? nrows odd? padLeft padRight permutation pick product rank readLine real remove removeDups \
    removeTrailing replaceAt reverse rfold right round row rows select separateBy someSatisfy sort sortBy \
    split sqrt stringToInteger stringToReal subset sum Swap table tableSize tail take takeWhile toList \
    toLower toUpper transpose trim unzip upto white? words Write Writeln zip";

/// Whether a later name is among those that the test has found in the library, and its solution did not.
pub fn has_later_one(test: &ExpressionTest, found_in_library: &[String]) -> bool {
    let Some(meant) = &test.library_names else { return false };
    let is_later = |name: &String| !FIRST_LIBRARY.split(' ').any(|first| first == name);
    found_in_library.iter().any(|name| !meant.contains(name) && is_later(name))
}
