//! Converts between R values and `flowblocks_core`. Nothing is computed here.

use extendr_api::prelude::*;

mod bridge;
mod files;
mod mcl;
mod network;

extendr_module! {
    mod flowblocks;
    use bridge;
    use files;
    use mcl;
    use network;
}
