//! This module limits how much of a file is read as text.

/// A file with more bytes than this is data, and nothing that a person or a model reads.
pub const MAX_TEXT_BYTES: u64 = 4 << 20;

/// Of a file over [`MAX_TEXT_BYTES`], this many bytes are read to find its frontmatter.
pub const OPENING_BYTES: usize = 64 << 10;
