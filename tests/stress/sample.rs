//! How many cases a seeded random test tries.

/// An eighth of `full`, unless `ASTARTE_SAMPLE` asks for more. CI sets it to `full`.
/// With `all`, a test that samples a finite list tries the whole list.
pub fn size(full: u32) -> u32 {
    match std::env::var("ASTARTE_SAMPLE").as_deref() {
        Ok("full" | "all") => full,
        Ok(other) => panic!("ASTARTE_SAMPLE is `{other}`, and must be `full` or `all`"),
        Err(_) => full / 8,
    }
}
