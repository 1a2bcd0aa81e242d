//! Cuts a file into JSON records and hands each to a reader.
//!
//! A file of lines is streamed, and can be taken up again where it ended. Whatever byte it ended
//! on, reading the rest later gives the same log as reading it all at once.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use memchr::{memchr, memchr_iter, memmem};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use super::escapes;
use super::faults::Fault;
use super::json::{Invalid, Json, Parser};
use super::log::{Depth, key};
use crate::error::{Error, Result};
use crate::text;

pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// Small enough to stay in the processor's cache between being read and being parsed.
const CHUNK_BYTES: usize = 128 << 10;

/// A format's understanding of records, and what it remembers from one to the next.
pub trait RecordReader: Default + Serialize + DeserializeOwned {
    fn read(&mut self, record: Json, draft: &mut Draft);

    /// What it still knows if it goes on into an empty log. No index into the old one may be left.
    fn without_log(self) -> Self {
        Self::default()
    }
}

/// How far a file of lines has been read. The default is its start.
#[derive(Default, Serialize, Deserialize)]
pub struct Position {
    pub offset: u64,
    /// The last line was taken although no newline had ended it.
    pub mid_line: bool,
    reader: Vec<u8>,
    #[serde(skip)]
    lacks_log: bool,
}

impl Position {
    /// The same place, for reading on into an empty log.
    pub fn without_log(&self) -> Self {
        Self {
            reader: self.reader.clone(),
            lacks_log: true,
            ..*self
        }
    }
}

/// Reads on from `position`. Returns the new one, if the file is of a kind that can grow.
pub fn read<R: RecordReader>(draft: &mut Draft, position: Position) -> Result<Option<Position>> {
    let path = draft.path;
    let reader = postcard::from_bytes::<R>(&position.reader).unwrap_or_default();
    let mut feed = Feed {
        reader: if position.lacks_log {
            reader.without_log()
        } else {
            reader
        },
        parser: Parser::default(),
        skim: draft.log.depth == Depth::Outline,
        draft,
    };
    feed.file(position)
        .map_err(|cause| Error::reading(path, cause))
}

/// The file's bytes, unpacked if they are compressed.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    if has_extension(path, "zst") {
        return Ok(Box::new(Frames::starting(BufReader::new(file))?));
    }
    Ok(Box::new(file))
}

pub fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|found| found.eq_ignore_ascii_case(wanted))
}

struct Feed<'a, 'b, R> {
    reader: R,
    parser: Parser,
    /// Pass over the lines that can add nothing to an outline.
    skim: bool,
    draft: &'a mut Draft<'b>,
}

impl<R: RecordReader> Feed<'_, '_, R> {
    fn file(&mut self, from: Position) -> io::Result<Option<Position>> {
        let path = self.draft.path;
        if has_extension(path, "jsonl") {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start(from.offset))?;
            let (taken, mid_line) = self.lines(file)?;
            return Ok(Some(Position {
                offset: from.offset + taken,
                mid_line,
                reader: postcard::to_stdvec(&self.reader).map_err(io::Error::other)?,
                lacks_log: false,
            }));
        }
        if has_extension(path, "zst") || !self.document(open(path)?)? {
            self.lines(open(path)?)?;
        }
        Ok(None)
    }

    /// Reads one record, or a list of them, spread over any number of lines.
    /// Returns false, having taken nothing, if the file is a file of lines after all.
    fn document(&mut self, source: impl Read) -> io::Result<bool> {
        let bytes = whole(source)?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text::strip_bom(&text).trim();
        if let Some((first, _)) = text.split_once('\n')
            && self.parser.parse(first).is_ok()
        {
            return Ok(false);
        }
        self.skim = false;
        if !self.record(&bytes) {
            self.draft.fault(Fault::Malformed);
        }
        Ok(true)
    }

    /// Returns the bytes taken, and whether they end in the middle of a line.
    fn lines(&mut self, mut source: impl Read) -> io::Result<(u64, bool)> {
        let mut buffer = vec![0; CHUNK_BYTES];
        let mut read = 0;
        let mut filled = 0;
        let mut discarding = false;
        loop {
            if buffer.len() - filled < CHUNK_BYTES / 2 {
                buffer.resize(filled + CHUNK_BYTES, 0);
            }
            let room = buffer.len().min(filled + CHUNK_BYTES);
            let more = match source.read(&mut buffer[filled..room]) {
                Ok(0) => break,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                more => more?,
            };
            let mut start = 0;
            for end in memchr_iter(b'\n', &buffer[filled..filled + more]).map(|at| filled + at) {
                if !std::mem::take(&mut discarding) && !self.record(&buffer[start..end]) {
                    self.draft.fault(Fault::Malformed);
                }
                self.draft.bookmark.line += 1;
                start = end + 1;
            }
            if start > 0 {
                buffer.copy_within(start..filled + more, 0);
            }
            (read, filled) = (read + more as u64, filled + more - start);
            if !discarding && filled > MAX_RECORD_BYTES {
                self.draft.fault(Fault::TooLarge);
                discarding = true;
            }
            if discarding {
                filled = 0;
            }
        }
        buffer.truncate(filled);
        // A skim cannot tell whether a line that it passes over is whole.
        self.skim = false;
        if discarding || (!buffer.trim_ascii().is_empty() && self.record(&buffer)) {
            return Ok((read, true));
        }
        // The agent is still writing this line.
        Ok((read - buffer.len() as u64, false))
    }

    /// Returns false, having taken nothing, if the record is not yet whole.
    fn record(&mut self, bytes: &[u8]) -> bool {
        if self.skim
            && self.draft.has_conversation()
            && !names_another_folder(bytes, self.draft.folder())
        {
            return true;
        }
        parse(bytes, &mut self.parser, self.draft, |json, draft| {
            if draft.log.origin == 0 {
                draft.log.origin = key(&[json.raw()]);
            }
            let alone = Some(json).filter(|json| !json.is_list());
            for record in json.items().chain(alone) {
                self.reader.read(record, draft);
                draft.end_record();
            }
        })
    }
}

/// Hands the JSON in `bytes` to `read`, or notes why not.
/// Returns false, having done neither, if the JSON is not yet whole.
pub fn parse(
    bytes: &[u8],
    parser: &mut Parser,
    draft: &mut Draft,
    read: impl FnOnce(Json, &mut Draft),
) -> bool {
    if bytes.len() > MAX_RECORD_BYTES {
        draft.fault(Fault::TooLarge);
        return true;
    }
    let (text, is_utf8) = match simdutf8::basic::from_utf8(bytes) {
        Ok(text) => (text.into(), true),
        Err(_) => (String::from_utf8_lossy(bytes), false),
    };
    // A crash can leave a run of zeros before the next record.
    let text = text::strip_bom(&text).trim_start_matches('\0').trim_ascii();
    match parser.parse(text) {
        _ if text.is_empty() => {}
        Ok(json) => read(json, draft),
        Err(Invalid::Incomplete) => return false,
        Err(_) if !is_utf8 => {}
        Err(invalid) => draft.fault(invalid.into()),
    }
    if !is_utf8 {
        draft.fault(Fault::NotUtf8);
    }
    true
}

/// All of `source`, or one byte more than a record may have.
pub fn whole(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source
        .take(MAX_RECORD_BYTES as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Whether the line names a working directory other than `current`. It is not parsed.
fn names_another_folder(line: &[u8], current: &str) -> bool {
    static KEY: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new("\"cwd\""));
    let value_after = |key: usize| {
        let rest = &line[key + KEY.needle().len()..];
        let start = memchr(b'"', rest)? + 1;
        str::from_utf8(&rest[start..escapes::closing_quote(rest, start)?]).ok()
    };
    let mut folders = KEY.find_iter(line).filter_map(value_after);
    folders.any(|folder| escapes::decode(folder) != current)
}

/// Unpacks one zstd frame after another: a file that was appended to has several.
struct Frames(Option<StreamingDecoder<BufReader<File>, FrameDecoder>>);

impl Frames {
    fn starting(mut source: BufReader<File>) -> io::Result<Self> {
        if source.fill_buf()?.is_empty() {
            return Ok(Self(None));
        }
        Ok(Self(Some(
            StreamingDecoder::new(source).map_err(io::Error::other)?,
        )))
    }
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut frame) = self.0.take() {
            let read = frame.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                self.0 = Some(frame);
                return Ok(read);
            }
            *self = Self::starting(frame.into_inner())?;
        }
        Ok(0)
    }
}
