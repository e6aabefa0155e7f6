//! Address space that is set aside, so that R can still report a lack of memory.
//!
//! Many small allocations can use up a limit to the last page, and freeing them gives little of it
//! back. R would then crash as its stack grows, or fail to load the packages that word the error.

use std::hint::black_box;
use std::sync::Mutex;

use extendr_api::prelude::*;
use flowblocks_core::{Error, Result};

/// Allocators return a block this large to the system. It is never touched, so it costs no memory.
const RESERVE_BYTES: usize = 32 << 20;

static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// glibc maps 64 MB for each thread that allocates, and keeps it. This leaves as much for the job.
const BYTES_PER_THREAD: usize = 128 << 20;

/// Fewer threads if the address space is limited. Their number changes no answer.
pub fn affordable_threads(mut threads: usize) -> usize {
    while cfg!(target_os = "linux")
        && threads > 1
        && !has_room(threads.saturating_mul(BYTES_PER_THREAD))
    {
        threads = threads.div_ceil(2);
    }
    threads
}

/// Fails, and gives up the reserve, if a job's threads have left R too little to go on with.
pub fn check_room() -> Result<()> {
    if has_room(RESERVE_BYTES) {
        return Ok(());
    }
    core_hold_reserve(false);
    Err(Error::OutOfMemory)
}

fn has_room(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes).is_ok() && black_box(probe).capacity() >= bytes
}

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
