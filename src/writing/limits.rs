//! The flags that limit a run, and choose its engine.

use astarte_lang::limits::MAX_MEMORY_BYTES;
use astarte_lang::{Engine, Limits, Settings};

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// Stop after this many steps
    #[arg(long, value_name = "STEPS", value_parser = count)]
    max_steps: Option<u64>,

    /// Stop if more memory than this is needed: bytes, or a size such as 64M, up to 24G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = memory)]
    max_memory: Option<u64>,

    /// Stop after printing this much: bytes, or a size such as 100K
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_output: Option<u64>,

    /// Compile nothing for the processor: the same results and steps, more slowly
    #[arg(long, help_heading = "Options")]
    interpret: bool,
}

impl LimitArgs {
    /// The usual settings, with these limits and this engine.
    pub fn settings(self) -> Settings {
        let mut settings = Settings::default();
        let memory = self.max_memory.unwrap_or(settings.limits.memory);
        settings.limits = Limits { steps: self.max_steps, memory, output: self.max_output };
        settings.engine = if self.interpret { Engine::Interpreter } else { Engine::Native };
        settings
    }
}

fn count(text: &str) -> Result<u64, String> {
    text.replace('_', "").parse().map_err(|_| "expected a whole number, such as 1000000".to_owned())
}

fn memory(text: &str) -> Result<u64, String> {
    let within_reach = Some(size(text)?).filter(|&bytes| bytes <= MAX_MEMORY_BYTES);
    within_reach.ok_or_else(|| format!("a run can use at most {}G", MAX_MEMORY_BYTES >> 30))
}

/// Bytes, or a number of K, M or G, each 1024 of the one before. `B` or `iB` may follow.
fn size(text: &str) -> Result<u64, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit.to_ascii_lowercase().as_str() {
        "" | "b" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        _ => None,
    };
    let bytes = shift.and_then(|shift| count(number.trim()).ok()?.checked_mul(1 << shift));
    bytes.ok_or_else(|| "expected a whole number of bytes, or a size such as 100K, 64M or 2G".to_owned())
}

#[cfg(test)]
mod tests {
    use super::size;

    #[test]
    fn sizes_are_binary_and_never_overflow() {
        assert_eq!(
            ["12", "1_000", "2k", "64 MiB", "1GB"].map(|it| size(it).ok()),
            [12, 1000, 2048, 64 << 20, 1 << 30].map(Some)
        );
        assert_eq!(["", "M", "-1", "1.5G", "1T", "99999999999G"].map(|it| size(it).ok()), [None; 6]);
    }
}
