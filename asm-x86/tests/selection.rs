//! The instructions that the backend selects. `UPDATE_EXPECT=1 cargo test` rewrites the listings.

use asm_x86::{Features, X86Backend};
use backend_tests::samples::listing;
use expect_test::expect_file;

#[test]
fn without_optional_features() {
    expect_file!["baseline.txt"].assert_eq(&listing(&X86Backend::with_features(Features::default())));
}

#[test]
fn with_optional_features() {
    let features = Features { bmi2: true, avx2: true, fast_division: true };
    expect_file!["modern.txt"].assert_eq(&listing(&X86Backend::with_features(features)));
}
