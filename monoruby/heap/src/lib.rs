//! A non-moving, generational, conservative heap.
