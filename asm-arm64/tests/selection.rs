//! The instructions that the backend selects. `UPDATE_EXPECT=1 cargo test` rewrites the listing.

use asm_arm64::Arm64Backend;
use backend_tests::samples::listing;
use expect_test::expect_file;

#[test]
fn typical_sequences() {
    expect_file!["listing.txt"].assert_eq(&listing(&Arm64Backend::new()));
}
