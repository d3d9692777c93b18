//! This module recognizes the files whose real content no reader sees, from their first bytes.

use crate::finding::{Unchecked, UncheckedKind};
use crate::fs::path::RepoPath;

/// Every signature is within this many bytes of a file's start.
pub const SIGNATURE_BYTES: u64 = 64;

/// A pointer file of Git LFS starts with one of these.
const LFS_SIGNATURES: [&[u8]; 2] = [
    b"version https://git-lfs.github.com/spec/",
    b"version https://hawser.github.com/spec/",
];

/// These are the magic numbers of zip, gzip, xz, Zstandard, LZ4, 7z and RAR.
const ARCHIVE_SIGNATURES: [&[u8]; 7] = [
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
    b"\xfd7zXZ\0",
    b"\x28\xb5\x2f\xfd",
    b"\x04\x22\x4d\x18",
    b"7z\xbc\xaf\x27\x1c",
    b"Rar!\x1a\x07",
];

/// Returns what goes unread of the file at `path`, whose content begins with `start`.
pub fn recognize(path: &RepoPath, start: &[u8]) -> Option<Unchecked> {
    let has_any = |signatures: &[&[u8]]| signatures.iter().any(|one| start.starts_with(one));

    if has_any(&LFS_SIGNATURES) {
        let reason = "git holds only a pointer to its content";
        return Some(Unchecked::new(UncheckedKind::LfsObject, path, reason));
    }
    if has_any(&ARCHIVE_SIGNATURES) || is_bzip2(start) {
        let reason = "its content is compressed, and steward does not unpack it";
        return Some(Unchecked::new(UncheckedKind::Archive, path, reason));
    }
    None
}

/// The magic number is plain text, so the mark of the first block must follow it.
fn is_bzip2(start: &[u8]) -> bool {
    start.starts_with(b"BZh") && start.get(4..10) == Some(b"1AY&SY")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of(start: &[u8]) -> Option<UncheckedKind> {
        Some(recognize(&RepoPath::new("a"), start)?.kind)
    }

    #[test]
    fn a_file_is_known_by_its_first_bytes() {
        let pointer = b"version https://git-lfs.github.com/spec/v1\r\noid sha256:";

        assert_eq!(kind_of(pointer), Some(UncheckedKind::LfsObject));
        assert_eq!(kind_of(b"PK\x03\x04\x14"), Some(UncheckedKind::Archive));
        assert_eq!(kind_of(b"BZh91AY&SY"), Some(UncheckedKind::Archive));
    }

    #[test]
    fn text_that_starts_alike_is_read() {
        for text in ["", "PK is the key", "BZh is a mark", "version 2"] {
            assert_eq!(kind_of(text.as_bytes()), None, "{text}");
        }
    }
}
