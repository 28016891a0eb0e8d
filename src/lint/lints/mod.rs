//! Every lint. A new one is a file here, and a line in one of these lists.

mod bad_allow;
mod blanket_pass;
mod contradictory_conditions;
mod empty_policy;
mod expired;
mod failed_sample;
mod failed_test;
mod foreign_pattern;
mod futile_exception;
mod futile_update;
mod idle_match;
mod late_addition;
mod late_tag;
mod lifted_refusal;
mod missing_clause;
mod missing_instead;
mod misspelt_tool;
mod overridden_rule;
mod redundant_rule;
mod refused_try;
mod repeated_clause;
mod unknown_harness;
mod unreachable_rule;
mod unset_counter;
mod unset_tag;
mod unused_allow;
mod unused_counter;
mod unused_table;
mod unused_tag;
mod whole_content;

use super::Lint;

/// Those that only read the policy.
pub(super) const STATIC: &[Lint] = &[
    blanket_pass::LINT,
    contradictory_conditions::LINT,
    empty_policy::LINT,
    expired::LINT,
    foreign_pattern::LINT,
    futile_exception::LINT,
    futile_update::LINT,
    idle_match::LINT,
    late_addition::LINT,
    late_tag::LINT,
    lifted_refusal::LINT,
    missing_clause::LINT,
    missing_instead::LINT,
    misspelt_tool::LINT,
    overridden_rule::LINT,
    redundant_rule::LINT,
    repeated_clause::LINT,
    unknown_harness::LINT,
    unreachable_rule::LINT,
    unset_counter::LINT,
    unset_tag::LINT,
    unused_counter::LINT,
    unused_table::LINT,
    unused_tag::LINT,
    whole_content::LINT,
];

/// Those that judge calls.
pub(super) const SAMPLES: &[Lint] = &[failed_sample::LINT, failed_test::LINT, refused_try::LINT];

/// Those about silencing the others, so they run last and cannot be silenced.
pub(super) const COMMENTS: &[Lint] = &[bad_allow::LINT, unused_allow::LINT];
