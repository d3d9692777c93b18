-- Version 1. A later version adds a migration; it never edits this file.
PRAGMA journal_mode = WAL;
PRAGMA user_version = 1;

CREATE TABLE entries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    kind    TEXT NOT NULL,
    text    TEXT NOT NULL,
    created INTEGER NOT NULL, -- seconds since 1970, as are all times here
    branch  TEXT,
    source  TEXT,
    digest  TEXT NOT NULL UNIQUE -- of the kind and the text
);
CREATE INDEX entries_by_kind ON entries (kind, created);

CREATE VIRTUAL TABLE words USING fts5 (
    text, content = entries, content_rowid = id, tokenize = 'porter unicode61 remove_diacritics 2'
);
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO words (rowid, text) VALUES (new.id, new.text);
END;
CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    INSERT INTO words (words, rowid, text) VALUES ('delete', old.id, old.text);
END;

CREATE TABLE blocks (
    code     TEXT NOT NULL,
    at       INTEGER NOT NULL,
    message  TEXT NOT NULL,
    occasion TEXT NOT NULL, -- equal for one block that is seen twice
    UNIQUE (code, occasion)
);

CREATE TABLE breadcrumbs (worktree TEXT PRIMARY KEY, at INTEGER NOT NULL, trail TEXT NOT NULL);
