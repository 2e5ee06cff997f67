//! Picks vector instructions at run time. Every level gives the same answer, bit for bit.
#![allow(unsafe_code, reason = "calls code compiled for instructions that the processor was seen to have")]

/// A set of instructions that this processor has. Only this module makes one, so holding it is the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Whatever the compiler makes of plain Rust: SSE2 on x86-64, NEON on Arm.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    pub const PORTABLE: Self = Self(Level::Portable);

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    /// From slowest to fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Level::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, has_avx2() && is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl")),
        ]
        .into_iter()
        .filter_map(|(level, present)| present.then_some(Self(level)))
    }

    /// Those that are [`available`](Self::available), for a test of a kernel. It names them past the test harness's
    /// capture, since a passing test would otherwise not show which ones this processor could not run.
    #[cfg(test)]
    pub fn announced(kernel: &str) -> Vec<Self> {
        let names = Vec::from_iter(Self::available().map(Self::level));
        std::io::Write::write_all(&mut std::io::stderr(), format!("{kernel} ran with {names:?}\n").as_bytes()).unwrap();
        Self::available().collect()
    }

    pub fn level(self) -> Level {
        self.0
    }

    /// Runs plain Rust compiled for this level. The closure, and all that it calls, must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Portable => work(),
            // SAFETY: `available` saw these features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vl,bmi1,bmi2")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}
