//! Tells a second delivery of one call from a repeat of it.
//!
//! A call reaches the hook twice when the hook is registered twice, or when the harness has two
//! events for it. Not every harness numbers its calls, so this goes by what each one does give.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::format::Time;

/// The deliveries of one call come within this long of the first.
pub const WINDOW: Duration = Duration::from_secs(30);

/// What the state knows a call by.
#[derive(Clone, Debug)]
pub struct Names {
    /// A digest that names the session.
    pub session: String,
    pub delivery: Delivery,
}

/// One arrival of a call at the guard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    /// A digest of the session, the folder, the tool and its input.
    pub key: String,
    /// Which of the harness's events brought it.
    pub channel: String,
    /// The harness's id for the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The harness's own time for the event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
    /// The id of the call that this one is a part of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<String>,
}

/// The deliveries of one call so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrivals {
    pub time: Time,
    deliveries: Vec<Delivery>,
}

impl Arrivals {
    pub fn new(first: Delivery, time: Time) -> Self {
        Self { time, deliveries: vec![first] }
    }

    /// Whether `delivery` brings this same call again.
    pub fn is_repeated_by(&self, delivery: &Delivery, now: Time) -> bool {
        if self.time.distance(now) > WINDOW {
            return false;
        }
        if delivery.parent.is_some() && self.deliveries.iter().any(|it| it.id == delivery.parent) {
            return true;
        }
        let agrees = |earlier: &Delivery| match (&earlier.id, &delivery.id) {
            (Some(earlier), Some(id)) => earlier == id,
            // One event fires once for a call, so with no id only its time shows it to be the same.
            _ if earlier.channel == delivery.channel => {
                earlier.stamp.is_some() && earlier.stamp == delivery.stamp
            }
            _ => true,
        };
        let mut alike = self.deliveries.iter().filter(|it| it.key == delivery.key).peekable();
        alike.peek().is_some() && alike.all(agrees)
    }

    pub fn add(&mut self, delivery: &Delivery) {
        if !self.deliveries.contains(delivery) {
            self.deliveries.push(delivery.clone());
        }
    }

    /// Whether `ending`, a post-tool event, is about this call.
    pub fn is_ended_by(&self, ending: &Delivery) -> bool {
        // A later delivery may be only a part, whose end says nothing of how the whole will end.
        self.deliveries.first().is_some_and(|start| match (&start.id, &ending.id) {
            (Some(start), Some(id)) => start == id,
            _ => start.key == ending.key,
        })
    }
}
