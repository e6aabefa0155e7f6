//! Vector instructions chosen at run time, and prefetching.

/// Compiles a function for each instruction set and calls the best one that the processor has.
///
/// Only what is inlined into the function benefits, so mark its helpers `#[inline(always)]`.
/// Rust neither fuses nor reorders float operations, so every version gives the same bits.
macro_rules! vectorized {
    ($function:item) => {
        #[rustversion::attr(
            before(1.89),
            multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt",))
        )]
        #[rustversion::attr(
            since(1.89),
            multiversion::multiversion(targets(
                "x86_64+avx512f+avx512bw+avx512dq+avx512vl+bmi1+bmi2+popcnt",
                "x86_64+avx2+bmi1+bmi2+popcnt",
            ))
        )]
        $function
    };
}

/// Asks the processor to start loading a cache line.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}
