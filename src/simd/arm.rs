//! [`Vector`] and [`Bytes`] in NEON.
#![allow(unsafe_op_in_unsafe_fn, reason = "each function is an instruction or two, which every 64-bit Arm has")]

use std::arch::aarch64::*;

use super::{Bytes, Vector};

pub type Vector128 = uint8x16_t;

impl Vector for uint8x16_t {
    /// NEON multiplies and adds in one step, but keeps a pair's two products in lanes of their own.
    type Sums = [int32x4_t; 2];

    #[inline(always)]
    unsafe fn splat32(bits: u32) -> Self {
        vreinterpretq_u8_u32(vdupq_n_u32(bits))
    }

    #[inline(always)]
    unsafe fn add_floats(self, a: Self, b: Self) -> Self {
        vreinterpretq_u8_f32(vfmaq_f32(vreinterpretq_f32_u8(self), vreinterpretq_f32_u8(a), vreinterpretq_f32_u8(b)))
    }

    #[inline(always)]
    unsafe fn to_sums(self) -> Self::Sums {
        let lanes = vreinterpretq_s32_u8(self);
        [vzip1q_s32(lanes, vdupq_n_s32(0)), vzip2q_s32(lanes, vdupq_n_s32(0))]
    }

    #[inline(always)]
    unsafe fn add_pairs([low, high]: Self::Sums, a: Self, b: Self) -> Self::Sums {
        let a = vreinterpretq_s16_u8(a);
        let b = vreinterpretq_s16_u8(b);
        [vmlal_s16(low, vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(high, a, b)]
    }

    #[inline(always)]
    unsafe fn from_sums([low, high]: Self::Sums) -> Self {
        vreinterpretq_u8_s32(vpaddq_s32(low, high))
    }
}

/// Functions of two vectors, by instructions that may see their lanes as another type.
macro_rules! of_two {
    ($($name:ident => $instruction:ident;)*) => {$(
        #[inline(always)]
        #[allow(clippy::useless_transmute, clippy::missing_transmute_annotations, reason = "the instruction says")]
        unsafe fn $name(self, other: Self) -> Self {
            std::mem::transmute($instruction(std::mem::transmute(self), std::mem::transmute(other)))
        }
    )*};
}

impl Bytes for uint8x16_t {
    #[inline(always)]
    unsafe fn load_groups(address: impl Fn(usize) -> *const u8) -> Self {
        vld1q_u8(address(0))
    }

    #[inline(always)]
    unsafe fn splat_groups(values: *const u16) -> Self {
        Self::splat16(*values)
    }

    #[inline(always)]
    unsafe fn repeat(bytes: &[u8; 16]) -> Self {
        vld1q_u8(bytes.as_ptr())
    }

    #[inline(always)]
    unsafe fn splat8(value: i8) -> Self {
        vdupq_n_u8(value as u8)
    }

    #[inline(always)]
    unsafe fn splat16(value: u16) -> Self {
        vreinterpretq_u8_u16(vdupq_n_u16(value))
    }

    #[inline(always)]
    unsafe fn blend(self, other: Self, mask: Self) -> Self {
        vbslq_u8(mask, other, self)
    }

    #[inline(always)]
    unsafe fn shift_left16<const BITS: i32>(self) -> Self {
        vreinterpretq_u8_u16(vshlq_n_u16::<BITS>(vreinterpretq_u16_u8(self)))
    }

    #[inline(always)]
    unsafe fn shift_right16<const BITS: i32>(self) -> Self {
        vreinterpretq_u8_u16(vshrq_n_u16::<BITS>(vreinterpretq_u16_u8(self)))
    }

    #[inline(always)]
    unsafe fn shift_right32<const BITS: i32>(self) -> Self {
        vreinterpretq_u8_s32(vshrq_n_s32::<BITS>(vreinterpretq_s32_u8(self)))
    }

    #[inline(always)]
    unsafe fn narrow32(self, other: Self) -> Self {
        vreinterpretq_u8_s16(vqmovn_high_s32(vqmovn_s32(vreinterpretq_s32_u8(self)), vreinterpretq_s32_u8(other)))
    }

    of_two! {
        shuffle => vqtbl1q_u8;
        and => vandq_u8;
        add8 => vaddq_u8;
        sub8 => vsubq_u8;
        saturating_sub8 => vqsubq_s8;
        greater8 => vcgtq_s8;
        add16 => vaddq_u16;
        sub16 => vsubq_u16;
        mul16 => vmulq_u16;
        equal16 => vceqq_u16;
        saturating_add16 => vqaddq_s16;
        max16 => vmaxq_s16;
        add32 => vaddq_s32;
        sub32 => vsubq_s32;
    }
}
