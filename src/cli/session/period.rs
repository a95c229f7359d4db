//! Moments as users type them.

use jiff::{Span, Timestamp, civil};

use crate::model::message::named;
use crate::model::time::Interval;
use crate::model::{Environment, Result};

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct PeriodArgs {
    /// Only the calls since then: 2026-11-30, 12h, 7d, 2w or 3mo
    #[arg(long, value_name = "WHEN", overrides_with = "since")]
    pub(crate) since: Option<String>,

    /// Only the calls until then; a day counts to its end
    #[arg(long, value_name = "WHEN", overrides_with = "until")]
    pub(crate) until: Option<String>,
}

impl PeriodArgs {
    /// Its first moment, and the first one after it.
    pub(crate) fn bounds(&self, env: &Environment) -> Result<Interval> {
        let end = |when: &str| {
            let start = moment("--until", when, env)?;
            let is_day = matches!(when, "today" | "yesterday")
                || (when.parse::<civil::Date>().is_ok() && !when.contains(['T', ' ']));
            let next_day = start.to_zoned_datetime(env.time_zone()).tomorrow().ok().filter(|_| is_day);
            Result::<_>::Ok(next_day.map_or(start, |day| day.timestamp()))
        };
        let since = self.since.as_deref().map(|when| moment("--since", when, env)).transpose()?;
        Ok(Interval { since, until: self.until.as_deref().map(end).transpose()? })
    }
}

pub(crate) fn moment(flag: &'static str, when: &str, env: &Environment) -> Result<Timestamp> {
    let now = env.now.to_zoned_datetime(env.time_zone());
    let ago = |span: Span| now.checked_sub(span.abs()).ok();
    let local = match when {
        "today" => now.start_of_day().ok(),
        "yesterday" => now.yesterday().and_then(|day| day.start_of_day()).ok(),
        _ => match when.parse::<civil::DateTime>() {
            Ok(time) => time.to_zoned_datetime(env.time_zone()).ok(),
            Err(_) => when.parse().ok().and_then(ago),
        },
    };
    match when.parse::<Timestamp>().ok().or(local.map(|time| time.timestamp())) {
        Some(time) => Ok(time),
        None => bail!("{} cannot read {}; write a date such as 2026-11-30, or 12h, 7d, 2w or 3mo", flag, named(when)),
    }
}
