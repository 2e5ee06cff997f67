//! [`Vector`] and [`Bytes`] in SSE4.1, AVX2 and AVX-512.
#![allow(unsafe_op_in_unsafe_fn, reason = "each function is one instruction, under the trait's one condition")]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Bytes, Vector};

pub type Vector128 = __m128i;
pub type Vector256 = __m256i;
pub type Vector512 = __m512i;

macro_rules! vector {
    ($vector:ty, $floats:ty, $splat:ident, $fused:ident, $add_pairs:ident) => {
        impl Vector for $vector {
            type Sums = Self;

            #[inline(always)]
            unsafe fn splat32(bits: u32) -> Self {
                $splat(bits as i32)
            }

            #[inline(always)]
            unsafe fn add_floats(self, a: Self, b: Self) -> Self {
                let [sum, a, b] = transmute::<[Self; 3], [$floats; 3]>([self, a, b]);
                transmute::<$floats, Self>($fused(a, b, sum))
            }

            #[inline(always)]
            unsafe fn to_sums(self) -> Self {
                self
            }

            #[inline(always)]
            unsafe fn add_pairs(sums: Self, a: Self, b: Self) -> Self {
                $add_pairs(sums, a, b)
            }

            #[inline(always)]
            unsafe fn from_sums(sums: Self) -> Self {
                sums
            }
        }
    };
}

vector!(__m128i, [f32; 4], _mm_set1_epi32, fused_by_lane, add_pairs128);
vector!(__m256i, __m256, _mm256_set1_epi32, _mm256_fmadd_ps, add_pairs256);
vector!(__m512i, __m512, _mm512_set1_epi32, _mm512_fmadd_ps, _mm512_dpwssd_epi32);

#[inline(always)]
unsafe fn add_pairs128(sums: __m128i, a: __m128i, b: __m128i) -> __m128i {
    _mm_add_epi32(sums, _mm_madd_epi16(a, b))
}

#[inline(always)]
unsafe fn add_pairs256(sums: __m256i, a: __m256i, b: __m256i) -> __m256i {
    _mm256_add_epi32(sums, _mm256_madd_epi16(a, b))
}

/// SSE has no fused multiply, and only training needs one.
#[inline(always)]
fn fused_by_lane(a: [f32; 4], b: [f32; 4], sum: [f32; 4]) -> [f32; 4] {
    std::array::from_fn(|lane| a[lane].mul_add(b[lane], sum[lane]))
}

macro_rules! instructions {
    ($($name:ident($argument:ident: $type:ty) => $body:expr;)*) => {$(
        #[inline(always)]
        unsafe fn $name($argument: $type) -> Self {
            $body
        }
    )*};
}

macro_rules! of_two {
    ($($name:ident => $instruction:ident;)*) => {$(
        #[inline(always)]
        unsafe fn $name(self, other: Self) -> Self {
            $instruction(self, other)
        }
    )*};
}

macro_rules! others {
    ($blend:ident, $left:ident, $right:ident, $right32:ident) => {
        #[inline(always)]
        unsafe fn blend(self, other: Self, mask: Self) -> Self {
            $blend(self, other, mask)
        }

        #[inline(always)]
        unsafe fn shift_left16<const BITS: i32>(self) -> Self {
            $left(self, _mm_cvtsi32_si128(BITS))
        }

        #[inline(always)]
        unsafe fn shift_right16<const BITS: i32>(self) -> Self {
            $right(self, _mm_cvtsi32_si128(BITS))
        }

        #[inline(always)]
        unsafe fn shift_right32<const BITS: i32>(self) -> Self {
            $right32(self, _mm_cvtsi32_si128(BITS))
        }
    };
}

impl Bytes for __m128i {
    instructions! {
        load_groups(address: impl Fn(usize) -> *const u8) => _mm_loadu_si128(address(0).cast());
        splat_groups(values: *const u16) => Self::splat16(*values);
        repeat(bytes: &[u8; 16]) => _mm_loadu_si128(bytes.as_ptr().cast());
        splat8(value: i8) => _mm_set1_epi8(value);
        splat16(value: u16) => _mm_set1_epi16(value as i16);
    }
    of_two! {
        shuffle => _mm_shuffle_epi8;
        and => _mm_and_si128;
        add8 => _mm_add_epi8;
        sub8 => _mm_sub_epi8;
        saturating_sub8 => _mm_subs_epi8;
        greater8 => _mm_cmpgt_epi8;
        add16 => _mm_add_epi16;
        sub16 => _mm_sub_epi16;
        mul16 => _mm_mullo_epi16;
        equal16 => _mm_cmpeq_epi16;
        saturating_add16 => _mm_adds_epi16;
        max16 => _mm_max_epi16;
        add32 => _mm_add_epi32;
        sub32 => _mm_sub_epi32;
        narrow32 => _mm_packs_epi32;
    }
    others!(_mm_blendv_epi8, _mm_sll_epi16, _mm_srl_epi16, _mm_sra_epi32);
}

impl Bytes for __m256i {
    instructions! {
        load_groups(address: impl Fn(usize) -> *const u8) => _mm256_loadu2_m128i(address(1).cast(), address(0).cast());
        splat_groups(values: *const u16) => Self::splat32(values.cast::<u32>().read_unaligned())
            .shuffle(_mm256_setr_m128i(__m128i::splat16(0x0100), __m128i::splat16(0x0302)));
        repeat(bytes: &[u8; 16]) => _mm256_broadcastsi128_si256(__m128i::repeat(bytes));
        splat8(value: i8) => _mm256_set1_epi8(value);
        splat16(value: u16) => _mm256_set1_epi16(value as i16);
    }
    of_two! {
        shuffle => _mm256_shuffle_epi8;
        and => _mm256_and_si256;
        add8 => _mm256_add_epi8;
        sub8 => _mm256_sub_epi8;
        saturating_sub8 => _mm256_subs_epi8;
        greater8 => _mm256_cmpgt_epi8;
        add16 => _mm256_add_epi16;
        sub16 => _mm256_sub_epi16;
        mul16 => _mm256_mullo_epi16;
        equal16 => _mm256_cmpeq_epi16;
        saturating_add16 => _mm256_adds_epi16;
        max16 => _mm256_max_epi16;
        add32 => _mm256_add_epi32;
        sub32 => _mm256_sub_epi32;
    }
    others!(_mm256_blendv_epi8, _mm256_sll_epi16, _mm256_srl_epi16, _mm256_sra_epi32);

    #[inline(always)]
    unsafe fn narrow32(self, other: Self) -> Self {
        // The instruction packs each group apart, so the middle quarters change places.
        _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi32(self, other))
    }
}

/// Its comparisons give a bit for each lane. The compiler mostly keeps them so, and spares the masks that they stand for.
impl Bytes for __m512i {
    instructions! {
        load_groups(address: impl Fn(usize) -> *const u8) => _mm512_inserti64x4::<1>(
            _mm512_castsi256_si512(__m256i::load_groups(&address)),
            __m256i::load_groups(|group| address(group + 2)),
        );
        splat_groups(values: *const u16) => _mm512_set1_epi64(values.cast::<i64>().read_unaligned())
            .shuffle(transmute::<[[u16; 8]; 4], Self>([[0x0100; 8], [0x0302; 8], [0x0504; 8], [0x0706; 8]]));
        repeat(bytes: &[u8; 16]) => _mm512_broadcast_i32x4(__m128i::repeat(bytes));
        splat8(value: i8) => _mm512_set1_epi8(value);
        splat16(value: u16) => _mm512_set1_epi16(value as i16);
    }
    of_two! {
        shuffle => _mm512_shuffle_epi8;
        and => _mm512_and_si512;
        add8 => _mm512_add_epi8;
        sub8 => _mm512_sub_epi8;
        saturating_sub8 => _mm512_subs_epi8;
        add16 => _mm512_add_epi16;
        sub16 => _mm512_sub_epi16;
        mul16 => _mm512_mullo_epi16;
        saturating_add16 => _mm512_adds_epi16;
        max16 => _mm512_max_epi16;
        add32 => _mm512_add_epi32;
        sub32 => _mm512_sub_epi32;
    }
    others!(blend512, _mm512_sll_epi16, _mm512_srl_epi16, _mm512_sra_epi32);

    #[inline(always)]
    unsafe fn greater8(self, other: Self) -> Self {
        _mm512_movm_epi8(_mm512_cmpgt_epi8_mask(self, other))
    }

    #[inline(always)]
    unsafe fn equal16(self, other: Self) -> Self {
        _mm512_movm_epi16(_mm512_cmpeq_epi16_mask(self, other))
    }

    #[inline(always)]
    unsafe fn narrow32(self, other: Self) -> Self {
        _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packs_epi32(self, other))
    }
}

#[inline(always)]
unsafe fn blend512(vector: __m512i, other: __m512i, mask: __m512i) -> __m512i {
    _mm512_mask_blend_epi8(_mm512_movepi8_mask(mask), vector, other)
}
