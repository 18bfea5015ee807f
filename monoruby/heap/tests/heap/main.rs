//! The heap, through its public interface. Run these with and without the `gc-stress` feature.

mod allocation;
mod marking;
mod model;
#[cfg(not(feature = "gc-stress"))]
mod policy;
#[cfg(feature = "gc-stress")]
mod stress;
mod world;
