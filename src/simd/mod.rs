//! Picks vector instructions at run time. Every level gives the same answer, bit for bit.
#![allow(unsafe_code, reason = "calls code compiled for instructions that the processor was seen to have")]

#[cfg(target_arch = "aarch64")]
mod arm;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

#[cfg(target_arch = "aarch64")]
pub use self::arm::Vector128;
pub use self::vector::{Bytes, Kernel, Vector};
#[cfg(target_arch = "x86_64")]
pub use self::x86::{Vector128, Vector256, Vector512};

/// A set of instructions that this processor has. Only this module makes one, so holding it is the proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Whatever the compiler makes of plain Rust. The tests hold every other level to it.
    Plain,
    /// Vectors of 128 bits, in kernels that are written once for Arm's NEON and for SSE4.1.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// With VNNI, which only the first processors to have AVX-512 lack.
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

static PREFERRED: AtomicUsize = AtomicUsize::new(usize::MAX);

impl Simd {
    pub const PLAIN: Self = Self(Level::Plain);

    /// The fastest, unless another was [preferred](Self::prefer).
    pub fn best() -> Self {
        static LEVELS: LazyLock<Vec<Simd>> = LazyLock::new(|| Simd::available().collect());
        LEVELS[PREFERRED.load(Ordering::Relaxed).min(LEVELS.len() - 1)]
    }

    /// Makes the whole process run at this level, so that a benchmark can time it.
    pub fn prefer(self) {
        PREFERRED.store(Self::available().take_while(|&other| other != self).count(), Ordering::Relaxed);
    }

    /// From slowest to fastest.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            (Level::Plain, true),
            #[cfg(target_arch = "aarch64")]
            (Level::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Portable, is_x86_feature_detected!("sse4.1")),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, has_avx512()),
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

    /// The widest level, up to this one, whose vectors divide so many bytes. They must be a multiple of 32.
    pub fn dividing(self, bytes: usize) -> Self {
        assert!(bytes.is_multiple_of(32));
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 if !bytes.is_multiple_of(64) => Self(Level::Avx2),
            _ => self,
        }
    }

    /// Runs a kernel on this level's vectors. The plain level has none.
    #[inline(always)]
    pub fn run_kernel<K: Kernel>(self, kernel: K) -> Option<K::Output> {
        // SAFETY: `available` saw these features.
        unsafe {
            match self.0 {
                Level::Plain => None,
                #[cfg(target_arch = "aarch64")]
                Level::Portable => Some(kernel.run::<Vector128>()),
                #[cfg(target_arch = "x86_64")]
                Level::Portable => Some(with_sse41(
                    #[inline(always)]
                    || kernel.run::<Vector128>(),
                )),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2 => Some(with_avx2(
                    #[inline(always)]
                    || kernel.run::<Vector256>(),
                )),
                #[cfg(target_arch = "x86_64")]
                Level::Avx512 => Some(with_avx512(
                    #[inline(always)]
                    || kernel.run::<Vector512>(),
                )),
            }
        }
    }

    /// Runs plain Rust compiled for this level. The closure, and all that it calls, must be `#[inline(always)]`.
    #[inline(always)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Plain => work(),
            #[cfg(target_arch = "aarch64")]
            Level::Portable => work(),
            // SAFETY: `available` saw these features.
            #[cfg(target_arch = "x86_64")]
            Level::Portable => unsafe { with_sse41(work) },
            // SAFETY: as above.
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
fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vnni")
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "sse4.1")]
fn with_sse41<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma,bmi1,bmi2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512bw,avx512vl,bmi1,bmi2")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}
