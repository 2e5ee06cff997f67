//! The few vector instructions that the compiler doesn't find by itself, so that each kernel is written once.

/// Work that is written for vectors of any width. It has a plain twin, to which a test holds it.
pub trait Kernel {
    type Output;

    /// It must be `#[inline(always)]`, and so must all that it calls.
    ///
    /// # Safety
    /// The processor must have the vector's instructions.
    unsafe fn run<V: Bytes>(self) -> Self::Output;
}

/// A register that the networks' sums are kept in: four-byte lanes, of floats or of integers.
///
/// # Safety
/// Each function needs a processor that has the vector's instructions. Any bits are a valid vector.
#[allow(clippy::missing_safety_doc, reason = "the trait states it once")]
pub trait Vector: Copy {
    /// Running sums of [`add_pairs`](Self::add_pairs), which need not be laid out as a vector's lanes.
    type Sums: Copy;

    unsafe fn splat32(bits: u32) -> Self;
    /// `self + a * b` in floats, rounded once.
    unsafe fn add_floats(self, a: Self, b: Self) -> Self;
    unsafe fn to_sums(self) -> Self::Sums;
    /// Adds, in each lane, the dot product of two pairs of `i16`.
    unsafe fn add_pairs(sums: Self::Sums, a: Self, b: Self) -> Self::Sums;
    unsafe fn from_sums(sums: Self::Sums) -> Self;
}

/// A register of one, two or four groups of 16 bytes. A mask has all the bits of a lane set, or none.
///
/// # Safety
/// As for [`Vector`].
#[allow(clippy::missing_safety_doc, reason = "the trait states it once")]
pub trait Bytes: Vector {
    const GROUPS: usize = size_of::<Self>() / 16;

    /// Each group from its own address, where 16 bytes must be readable.
    unsafe fn load_groups(address: impl Fn(usize) -> *const u8) -> Self;
    /// Each group filled with its own of these values, of which the first `GROUPS` must be readable.
    unsafe fn splat_groups(values: *const u16) -> Self;
    /// Every group filled with the same bytes.
    unsafe fn repeat(bytes: &[u8; 16]) -> Self;
    unsafe fn splat8(value: i8) -> Self;
    unsafe fn splat16(value: u16) -> Self;

    /// The bytes of each group of `self` at that group's `indices`, which are below 16.
    unsafe fn shuffle(self, indices: Self) -> Self;
    /// `other` where the mask is set.
    unsafe fn blend(self, other: Self, mask: Self) -> Self;
    unsafe fn and(self, other: Self) -> Self;

    unsafe fn add8(self, other: Self) -> Self;
    unsafe fn sub8(self, other: Self) -> Self;
    /// Of signed bytes.
    unsafe fn saturating_sub8(self, other: Self) -> Self;
    /// Of signed bytes, as a mask.
    unsafe fn greater8(self, other: Self) -> Self;

    unsafe fn add16(self, other: Self) -> Self;
    unsafe fn sub16(self, other: Self) -> Self;
    unsafe fn mul16(self, other: Self) -> Self;
    /// As a mask.
    unsafe fn equal16(self, other: Self) -> Self;
    unsafe fn shift_left16<const BITS: i32>(self) -> Self;
    unsafe fn shift_right16<const BITS: i32>(self) -> Self;
    /// Of signed values.
    unsafe fn saturating_add16(self, other: Self) -> Self;
    /// Of signed values.
    unsafe fn max16(self, other: Self) -> Self;

    unsafe fn add32(self, other: Self) -> Self;
    unsafe fn sub32(self, other: Self) -> Self;
    /// Keeps the sign.
    unsafe fn shift_right32<const BITS: i32>(self) -> Self;
    /// The 32-bit values of `self` and then of `other`, each as the nearest `i16`.
    unsafe fn narrow32(self, other: Self) -> Self;
}
