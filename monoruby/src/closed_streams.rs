//! A standard stream that the parent closed becomes a pipe with no other end, so that writing to it fails.

/// Rust's runtime would open `/dev/null` there before `main`, and output would be lost in silence.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_RUNTIME: extern "C" fn() = replace_closed_streams;

extern "C" fn replace_closed_streams() {
    for stream in 0..=2 {
        let mut ends = [0; 2];
        // SAFETY: `ends` has room for a pipe, and only descriptors that are made here are replaced or closed.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 && libc::pipe(ends.as_mut_ptr()) == 0 {
                libc::dup2(ends[usize::from(stream != 0)], stream);
                ends.into_iter().filter(|&end| end != stream).for_each(|end| _ = libc::close(end));
            }
        }
    }
}
