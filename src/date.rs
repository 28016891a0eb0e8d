//! The day that `until` names.

use std::{
    fmt,
    time::{Duration, SystemTime},
};

const LENGTH: Duration = Duration::from_secs(24 * 60 * 60);

/// A day in UTC, by its first moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Day(pub SystemTime);

impl Day {
    /// Reads `2027-06-01`.
    pub fn parse(text: &str) -> Option<Self> {
        humantime::parse_rfc3339(&format!("{text}T00:00:00Z")).ok().map(Self)
    }

    pub fn next(self) -> Self {
        Self(self.0 + LENGTH)
    }

    pub fn is_over(self, now: SystemTime) -> bool {
        now >= self.next().0
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut moment = String::new();
        // The day after the year 9999 cannot be written, which must not panic.
        let _ = fmt::Write::write_fmt(
            &mut moment,
            format_args!("{}", humantime::format_rfc3339(self.0)),
        );
        f.write_str(moment.split('T').next().unwrap_or_default())
    }
}
