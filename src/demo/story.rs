//! A month in the life of a small web shop.

use jiff::Timestamp;

use self::Ending::{Merged, NeverCommitted, Open, Reverted};
use self::Habit::{Long, Quick, Steady, Stuck};

/// Monday 2 March 2026, 08:00 UTC.
pub const FIRST_MORNING: Timestamp = Timestamp::constant(1_772_438_400, 0);

/// Before this task, the team takes the advice on subagents.
pub const APPLIED_BEFORE: &str = "wish-list";
pub const SETTINGS_FILE: &str = ".claude/settings.json";
pub const SETTINGS: &str = "{\"env\": {\"CLAUDE_CODE_SUBAGENT_MODEL\": \"sonnet\"}}\n";

pub struct Task {
    /// Days after the first.
    pub day: i64,
    pub branch: &'static str,
    pub habit: Habit,
    pub ending: Ending,
    pub commits: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Habit {
    Quick,
    Steady,
    /// Many prompts, so the context grows large and there are breaks to come back from.
    Long,
    /// The agent goes round and round on a failing test.
    Stuck,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Merged,
    Reverted,
    Open,
    NeverCommitted,
}

const fn task(
    day: i64,
    branch: &'static str,
    habit: Habit,
    ending: Ending,
    commits: &'static [&'static str],
) -> Task {
    Task {
        day,
        branch,
        habit,
        ending,
        commits,
    }
}

#[rustfmt::skip]
pub const MONTH: &[Task] = &[
    task(0, "gift-cards", Steady, Merged, &["Issue gift cards", "Redeem a gift card"]),
    task(1, "fix-rounding", Quick, Merged, &["Round tax on each line"]),
    task(1, "order-emails", Steady, Merged, &["Send a receipt", "Send a dispatch notice"]),
    task(2, "search", Long, Merged, &["Index the catalogue", "Rank results by stock"]),
    task(3, "wish-list", Steady, Merged, &["Keep a wish list", "Share a wish list"]),
    task(4, "bump-deps", Quick, Merged, &["Update the HTTP client", "Drop the old logger"]),
    task(7, "refunds", Long, Merged, &["Refund part of an order"]),
    task(8, "address-form", Steady, Merged, &["Check postcodes", "Remember addresses"]),
    task(9, "graphql-spike", Steady, NeverCommitted, &["Try a GraphQL gateway"]),
    task(9, "fix-login", Quick, Merged, &["Keep the basket after login"]),
    task(10, "image-cache", Steady, Reverted, &["Cache resized images"]),
    task(11, "stock-alerts", Steady, Merged, &["Warn of low stock", "Batch stock alerts"]),
    task(14, "multi-currency", Long, Merged, &["Store prices by currency", "Convert at checkout"]),
    task(15, "invoices", Steady, Merged, &["Number invoices", "Render invoices as PDF"]),
    task(16, "flaky-checkout", Stuck, Merged, &["Mend the flaky checkout test"]),
    task(17, "coupons", Steady, Merged, &["Limit coupon use", "Stack coupons"]),
    task(18, "fix-sitemap", Quick, Merged, &["List new pages in the sitemap"]),
    task(18, "slow-query", Steady, NeverCommitted, &["Profile the orders page"]),
    task(21, "reviews", Steady, Merged, &["Collect reviews", "Moderate reviews"]),
    task(22, "subscriptions", Long, Open, &["Bill each month"]),
    task(23, "dark-mode", Steady, Merged, &["Add a dark theme", "Follow the system theme"]),
    task(24, "returns", Long, Open, &["Print return labels"]),
    task(25, "fix-footer", Quick, Open, &["Wrap the footer on phones"]),
];
