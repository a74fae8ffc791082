//! The values that every step shares.

pub mod decimal;
pub mod finding;
pub mod names;
pub mod order;
pub mod origin;
pub mod quantity;
pub mod remedy;
pub mod spelling;
pub mod symbol;
pub mod table;
pub mod text;
pub mod time;
pub mod version;

// A fixed hasher keeps the engine free of randomness. Iteration order still differs between
// 32-bit and 64-bit targets, so no result may depend on it.
pub type Map<K, V> = hashbrown::HashMap<K, V, rustc_hash::FxBuildHasher>;
pub type Set<K> = hashbrown::HashSet<K, rustc_hash::FxBuildHasher>;
