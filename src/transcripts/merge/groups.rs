//! Splits the files into groups that have no conversation, request or event in common.
//!
//! Most groups are one session. Each is merged by itself, so the work runs on every core and
//! the memory that it takes is used again.

use super::File;

/// Half of a key. A chance match only makes a group larger than it had to be.
pub type ShortKey = u32;

pub fn independent(files: Vec<File>) -> Vec<Vec<File>> {
    // A key and a file's index in one number, which sorts fastest.
    let mut uses: Vec<u64> = Vec::new();
    for (file, index) in files.iter().zip(0..) {
        uses.extend(file.keys().map(|key| u64::from(key) << 32 | index));
    }
    uses.sort_unstable();

    let mut leaders: Vec<usize> = (0..files.len()).collect();
    for pair in uses
        .windows(2)
        .filter(|pair| pair[0] >> 32 == pair[1] >> 32)
    {
        let [a, b] = [pair[0], pair[1]].map(|it| leader(&mut leaders, it as u32 as usize));
        leaders[a.max(b)] = a.min(b);
    }
    let mut groups: Vec<Vec<File>> = files.iter().map(|_| Vec::new()).collect();
    for (index, file) in files.into_iter().enumerate() {
        groups[leader(&mut leaders, index)].push(file);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

impl File<'_> {
    /// All by which another file could bear on this one.
    pub fn keys(&self) -> impl Iterator<Item = ShortKey> {
        let log = &self.log;
        let requests = log.requests.iter().map(|request| request.key);
        let likenesses = log.requests.iter().filter_map(|request| request.likeness);
        let marks = log.marks.iter().map(|mark| mark.key);
        let counters = log.totals.iter().filter_map(|total| total.started);
        let keys = log
            .relatives()
            .chain(requests)
            .chain(likenesses)
            .chain(marks)
            .chain(counters.map(i64::cast_unsigned));
        keys.map(|key| key as ShortKey)
    }
}

fn leader(leaders: &mut [usize], mut file: usize) -> usize {
    while leaders[file] != file {
        leaders[file] = leaders[leaders[file]];
        file = leaders[file];
    }
    file
}
