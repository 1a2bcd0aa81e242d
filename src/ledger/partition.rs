//! Where a row is filed. It follows from the row's subject, so a reader needs no index.

use std::str::FromStr;

use jiff::civil::Date;

/// The folder of this version of the format.
pub(super) const ROOT: &str = "v1";
pub(super) const PULLS: &str = "pr";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Partition {
    /// The subject's UTC day.
    Day(Date),
    /// A pull request, by number.
    Pull(u64),
}

impl Partition {
    pub(super) fn folder(self) -> String {
        match self {
            Self::Day(day) => {
                let year = day.year();
                let month = day.month();
                let day = day.day();
                format!("{ROOT}/{year:04}/{month:02}/{day:02}")
            }
            Self::Pull(number) => format!("{ROOT}/{PULLS}/{}/{number}", number / 100),
        }
    }

    pub(super) fn of_folder(folder: &str) -> Option<Self> {
        match folder.split('/').collect::<Vec<_>>()[..] {
            [ROOT, top, middle, last] => Self::of_names(top, middle, last),
            _ => None,
        }
    }

    /// From the names of the three folders below `v1`. A partition has only one spelling.
    pub(super) fn of_names(top: &str, middle: &str, last: &str) -> Option<Self> {
        fn digits<N: FromStr>(name: &str, width: usize) -> Option<N> {
            let is_padded = name.len() == width && name.bytes().all(|byte| byte.is_ascii_digit());
            name.parse().ok().filter(|_| is_padded)
        }

        if top == PULLS {
            let partition = Self::Pull(last.parse().ok()?);
            return (partition.folder() == [ROOT, top, middle, last].join("/"))
                .then_some(partition);
        }
        let day = Date::new(digits(top, 4)?, digits(middle, 2)?, digits(last, 2)?);
        day.ok().map(Self::Day)
    }

    pub(super) fn is_plausible(self) -> bool {
        match self {
            Self::Day(day) => (1970..2100).contains(&day.year()),
            Self::Pull(_) => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_one_spelling() {
        let day = Partition::Day(jiff::civil::date(2026, 3, 9));
        assert_eq!(Partition::of_folder("v1/2026/03/09"), Some(day));
        assert_eq!(
            Partition::of_folder("v1/pr/12/1234"),
            Some(Partition::Pull(1234))
        );
        for other in [
            "v1/2026/3/9",
            "v1/2026/02/30",
            "v1/pr/0/1234",
            "v2/2026/03/09",
        ] {
            assert_eq!(Partition::of_folder(other), None, "{other}");
        }
    }
}
