//! Sixteen premultiplied colours, and the arithmetic on them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u8x16, u8x64, u16x32, u32x16};
use multiplane_scene::draw::{Blend, WHITE};

/// Each pixel is a 32-bit lane of both vectors. Texels split into this form with a mask and a
/// shift, and no lane ever moves.
#[derive(Clone, Copy)]
pub(crate) struct Color<S: Simd> {
    pub red_blue: u16x32<S>,
    pub green_alpha: u16x32<S>,
}

impl<S: Simd> Color<S> {
    #[inline(always)]
    pub fn splat(simd: S, [r, g, b, a]: [u16; 4]) -> Self {
        Color {
            red_blue: u32x16::splat(simd, u32::from(r) | u32::from(b) << 16).bitcast(),
            green_alpha: u32x16::splat(simd, u32::from(g) | u32::from(a) << 16).bitcast(),
        }
    }

    #[inline(always)]
    pub fn from_texels(texels: u32x16<S>) -> Self {
        let halves: u16x32<S> = texels.bitcast();
        Color { red_blue: halves << 8, green_alpha: halves & 0xff00 }
    }

    /// `part` is the same in both halves of a lane, and 65536 would be all of `other`.
    #[inline(always)]
    pub fn mix(self, other: Self, part: u16x32<S>) -> Self {
        let (a, b) = (self, other);
        Color {
            red_blue: a.red_blue - high_product(a.red_blue, part) + high_product(b.red_blue, part),
            green_alpha: a.green_alpha - high_product(a.green_alpha, part)
                + high_product(b.green_alpha, part),
        }
    }

    #[inline(always)]
    pub fn tinted(self, tint: Self) -> Self {
        Color {
            red_blue: scale(self.red_blue, tint.red_blue),
            green_alpha: scale(self.green_alpha, tint.green_alpha),
        }
    }

    /// Every channel times a factor that is in both halves of its lane. 65535 keeps it as it is.
    #[inline(always)]
    pub fn faded(self, factor: u16x32<S>) -> Self {
        self.tinted(Color { red_blue: factor, green_alpha: factor })
    }

    /// Zero in the other pixels. As a tint, that leaves them as they are.
    #[inline(always)]
    pub fn only(self, pixels: mask32x16<S>) -> Self {
        let zero = u32x16::splat(pixels.token(), 0);
        Color {
            red_blue: pixels.select(self.red_blue.bitcast(), zero).bitcast(),
            green_alpha: pixels.select(self.green_alpha.bitcast(), zero).bitcast(),
        }
    }

    /// Draws this colour on `below`. Zero changes nothing, whatever the blend.
    #[inline(always)]
    pub fn onto(self, below: Self, blend: Blend) -> Self {
        let (alpha, alpha_below) = (high_halves(self.green_alpha), high_halves(below.green_alpha));
        Color {
            red_blue: blend_channels(blend, self.red_blue, alpha, below.red_blue, alpha_below),
            green_alpha: blend_channels(blend, self.green_alpha, alpha, below.green_alpha, alpha_below),
        }
    }

    /// As `onto` with the normal blend, for untinted texels, in fewer steps.
    #[inline(always)]
    pub fn texels_over(texels: u32x16<S>, below: Self) -> Self {
        let through: u16x32<S> = (!pick_bytes(texels.bitcast(), [3, 3, 3, 3])).bitcast();
        let color = Color::from_texels(texels);
        Color {
            red_blue: color.red_blue + scale(below.red_blue, through),
            green_alpha: color.green_alpha + scale(below.green_alpha, through),
        }
    }

    /// Where the alpha rounds to at least 128: the samples that count in an id image.
    #[inline(always)]
    pub fn is_solid(self) -> mask32x16<S> {
        self.green_alpha.bitcast::<u32x16<S>>().simd_ge(u32::from(WHITE / 2) << 16)
    }

    /// Straight-alpha RGBA8, for colours that are all opaque.
    #[inline(always)]
    pub fn opaque_pixels(self) -> u32x16<S> {
        ((self.red_blue + 128) >> 8 | (self.green_alpha + 128) & 0xff00).bitcast()
    }

    /// Premultiplied RGBA8.
    #[inline(always)]
    pub fn texels(self) -> u32x16<S> {
        let alpha = high_halves(self.green_alpha);
        Color { red_blue: self.red_blue.min(alpha), green_alpha: self.green_alpha.min(alpha) }.opaque_pixels()
    }

    /// Straight-alpha RGBA8.
    #[inline(always)]
    pub fn pixels(self) -> u32x16<S> {
        let (red_blue, green_alpha): (u32x16<S>, u32x16<S>) =
            (self.red_blue.bitcast(), self.green_alpha.bitcast());
        let alpha = green_alpha >> 16;
        let rgba = unmultiply(red_blue & 0xffff, alpha)
            | unmultiply(green_alpha & 0xffff, alpha) << 8
            | unmultiply(red_blue >> 16, alpha) << 16
            | ((alpha + 128) >> 8) << 24;
        alpha.simd_lt(128).select(u32x16::splat(alpha.simd, 0), rgba)
    }
}

/// `(255 channel + alpha / 2) / alpha`, rounded down. Both are below 2^24, and the quotient is at
/// least 2^-16 short of the next integer, so f32 gives the exact answer.
#[inline(always)]
fn unmultiply<S: Simd>(channel: u32x16<S>, alpha: u32x16<S>) -> u32x16<S> {
    let dividend: i32x16<S> = (channel.min(alpha) * 255 + (alpha >> 1)).bitcast();
    let divisor: i32x16<S> = alpha.max(1).bitcast();
    i32x16::truncate_from(f32x16::float_from(dividend) / f32x16::float_from(divisor)).bitcast()
}

#[inline(always)]
fn blend_channels<S: Simd>(
    blend: Blend,
    top: u16x32<S>,
    alpha: u16x32<S>,
    below: u16x32<S>,
    alpha_below: u16x32<S>,
) -> u16x32<S> {
    match blend {
        Blend::Normal => top + scale(below, rest(alpha)),
        // Tinting rounds down. Rounding up to even undoes that, or a deep pile would come out dark.
        Blend::Additive => ((top + 1) & !1).saturating_add(below).min(WHITE),
        Blend::Multiply => {
            scale(top, rest(alpha_below)).saturating_add(scale(below, rest(alpha - top))).min(WHITE)
        }
        Blend::Screen => top + scale(below, rest(top)),
        Blend::Light => scale(below, rest(alpha - top)),
    }
}

/// One minus a value, as a factor for `scale`.
#[inline(always)]
fn rest<S: Simd>(value: u16x32<S>) -> u16x32<S> {
    !(value + (value >> 8))
}

/// A factor of 65535 gives the value exactly, and 0 gives 0.
#[inline(always)]
fn scale<S: Simd>(value: u16x32<S>, factor: u16x32<S>) -> u16x32<S> {
    high_product(value + 1, factor)
}

/// The high half of each 32-bit lane, in both of its halves.
#[inline(always)]
pub(crate) fn high_halves<S: Simd>(lanes: u16x32<S>) -> u16x32<S> {
    pick_bytes(lanes.bitcast(), [2, 3, 2, 3]).bitcast()
}

/// Rearranges the bytes of every 32-bit lane alike.
#[inline(always)]
pub(crate) fn pick_bytes<S: Simd>(lanes: u8x64<S>, [a, b, c, d]: [u8; 4]) -> u8x64<S> {
    let order =
        [a, b, c, d, a + 4, b + 4, c + 4, d + 4, a + 8, b + 8, c + 8, d + 8, a + 12, b + 12, c + 12, d + 12];
    lanes.swizzle_dyn_within_blocks(u8x64::block_splat(u8x16::load_array(lanes.simd, order)))
}

/// `a b >> 16`. x86 has an instruction for it that the portable vectors do not offer. The wide ones are
/// spelt out: the compiler takes their intrinsics apart, and where it cannot put them together again, as when a factor
/// is the same all through a loop, multiplies in 32 bits at a third of the speed.
#[inline(always)]
#[allow(unsafe_code, reason = "one instruction in assembly")]
pub(crate) fn high_product<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::asm;
        use std::arch::x86_64::*;

        use fearless_simd::{kernel, u16x8, u16x16};
        kernel!(
            #[inline(always)]
            fn wide(level: Avx512, a: __m512i, b: __m512i) -> __m512i {
                let product;
                // SAFETY: the level has the instruction, which touches only these registers.
                unsafe {
                    asm!(
                        "vpmulhuw {}, {}, {}", lateout(zmm_reg) product, in(zmm_reg) a, in(zmm_reg) b,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                }
                product
            }
        );
        kernel!(
            #[inline(always)]
            fn half(level: Avx2, a: __m256i, b: __m256i) -> __m256i {
                let product;
                // SAFETY: the level has the instruction, which touches only these registers.
                unsafe {
                    asm!(
                        "vpmulhuw {}, {}, {}", lateout(ymm_reg) product, in(ymm_reg) a, in(ymm_reg) b,
                        options(pure, nomem, nostack, preserves_flags),
                    );
                }
                product
            }
        );
        kernel!(
            #[inline(always)]
            fn quarter(level: Sse2, a: __m128i, b: __m128i) -> __m128i {
                _mm_mulhi_epu16(a, b)
            }
        );
        let simd = a.simd;
        if let Some(level) = simd.level().as_avx512() {
            return wide(level, a.into(), b.into()).simd_into(simd);
        }
        let ((a0, a1), (b0, b1)) = (a.split(), b.split());
        if let Some(level) = simd.level().as_avx2() {
            let low = u16x16::simd_from(simd, half(level, a0.into(), b0.into()));
            return low.combine(half(level, a1.into(), b1.into()));
        }
        if let Some(level) = simd.level().as_sse2() {
            let ((a0, a1), (a2, a3), (b0, b1), (b2, b3)) = (a0.split(), a1.split(), b0.split(), b1.split());
            let low = u16x8::simd_from(simd, quarter(level, a0.into(), b0.into()));
            let high = u16x8::simd_from(simd, quarter(level, a2.into(), b2.into()));
            return low.combine(quarter(level, a1.into(), b1.into())).combine(high.combine(quarter(
                level,
                a3.into(),
                b3.into(),
            )));
        }
    }
    let (low, high) = a.widening_mul(b);
    (low >> 16).narrow(high >> 16)
}
