//! Address space that is set aside, so that R can still report a lack of memory.
//!
//! Many small allocations can use up a limit to the last page, and freeing them gives little of it
//! back. R would then crash as its stack grows, or fail to load the packages that word the error.

use std::sync::Mutex;

use extendr_api::prelude::*;

/// Allocators return a block this large to the system. It is never touched, so it costs no memory.
const RESERVE_BYTES: usize = 32 << 20;

static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Takes the reserve, or gives it up. Returns whether it is now held.
#[extendr]
fn core_hold_reserve(hold: bool) -> bool {
    let mut reserve = RESERVE.lock().expect("no panic while it is locked");
    if !hold {
        *reserve = Vec::new();
    }
    hold && reserve.try_reserve_exact(RESERVE_BYTES).is_ok()
}

extendr_module! {
    mod reserve;
    fn core_hold_reserve;
}
