//! Lines that wait on disk until their file can be replaced in one step.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::files;

#[derive(Default)]
pub struct Spool(Option<BufWriter<File>>);

impl Spool {
    /// They wait in a nameless file in `folder`.
    pub fn add(&mut self, folder: &Path, line: &str) -> Result<()> {
        let mut write = || {
            let file = match self.0.take() {
                Some(file) => file,
                None => BufWriter::new(tempfile::tempfile_in(folder)?),
            };
            writeln!(self.0.insert(file), "{line}")
        };
        write().map_err(|cause| Error::writing(folder, cause))
    }

    /// Replaces a file with the lines of these, one after another.
    pub fn save(spools: impl IntoIterator<Item = Self>, path: &Path) -> Result<()> {
        let mut content: Box<dyn Read> = Box::new(io::empty());
        for file in spools.into_iter().filter_map(|spool| spool.0) {
            let file = file.into_inner().map_err(io::Error::from);
            let rewound = file.and_then(|mut file| file.rewind().map(|()| file));
            let rewound = rewound.map_err(|cause| Error::writing(path, cause))?;
            content = Box::new(content.chain(rewound));
        }
        files::replace_from(path, content)
    }
}
