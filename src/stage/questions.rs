//! The items of one run, in order: outliers, recommendations, commit links.

use std::collections::{BTreeMap, HashMap};

use jiff::civil::Date;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Stage;
use super::analysis::{Analysis, Outlier};
use super::facts::{self, Index};
use super::records::{Impact, Session};
use crate::digest::sha256_hex;
use crate::points::json::{self, Style};
use crate::points::{Answer, Blanks, Item, Overflow, Point};

pub struct Questions {
    /// With duplicates.
    pub items: Vec<Item>,
    /// For each item, what its answer changes in the analysis.
    pub targets: Vec<Target>,
    /// Of items that are one question, the last gives its subject to the answer.
    last_by_hash: HashMap<(Point, String), usize>,
}

pub enum Target {
    /// A position in `outliers`.
    Outlier(usize),
    /// A position in `recommendations`.
    Recommendation(usize),
    /// A row to add to `recommendations`.
    NewRecommendation(Value),
    Nothing,
}

struct Builder<'a> {
    stage: &'a Stage<'a>,
    index: Index<'a>,
}

impl Questions {
    pub fn new(
        stage: &Stage,
        analysis: &Analysis,
        sessions: &[Session],
        impacts: &[Impact],
    ) -> Self {
        let builder = Builder {
            stage,
            index: Index::new(&stage.tables, analysis, sessions),
        };
        let outliers = analysis.parts.outliers.par_iter().enumerate();
        let mut all: Vec<_> = outliers
            .filter_map(|(at, outlier)| Some((builder.outlier(outlier)?, Target::Outlier(at))))
            .collect();
        all.extend(builder.recommendations(analysis, sessions));
        all.par_extend(
            impacts
                .par_iter()
                .filter_map(|it| Some((builder.link(it)?, Target::Nothing))),
        );
        let (items, targets): (Vec<Item>, _) = all.into_iter().unzip();
        let hashes = items
            .iter()
            .map(|item| (item.point, item.state_sha.clone()));
        Self {
            last_by_hash: hashes.zip(0..).collect(),
            items,
            targets,
        }
    }

    /// The item behind an answer to one of these questions.
    pub fn item_of(&self, answer: &Answer) -> &Item {
        &self.items[self.last_by_hash[&(answer.point, answer.state_sha.clone())]]
    }
}

impl Builder<'_> {
    fn outlier(&self, outlier: &Outlier) -> Option<Item> {
        let session = self.index.session(outlier.session_id.as_deref());
        let harness = session
            .map(|session| &*session.harness)
            .or(outlier.group.as_deref());
        let subject = format!(
            "{}:{}:{}",
            outlier.metric,
            outlier.group.as_deref().unwrap_or("-"),
            outlier
                .session_id
                .as_deref()
                .filter(|id| !id.is_empty())
                .unwrap_or("-")
        );
        let facts = || self.index.outlier(outlier, session);
        self.item(
            Point::OutlierExplanation,
            harness,
            Blanks::default(),
            subject,
            facts,
        )
    }

    fn link(&self, impact: &Impact) -> Option<Item> {
        let session = self
            .index
            .session(Some(&impact.session_id))
            .filter(|_| impact.is_pending())?;
        let mut shas: Vec<&str> = impact.commits.iter().map(|commit| &*commit.sha).collect();
        shas.sort_unstable();
        let subject = format!("{}:{}", session.session_id, sha256_hex(shas.join(","), 8));
        let facts = || facts::link(impact, session);
        self.item(
            Point::CommitLink,
            Some(&session.harness),
            Blanks::default(),
            subject,
            facts,
        )
    }

    /// The analysis's own rows, then whatever of the catalog it lacks.
    fn recommendations(&self, analysis: &Analysis, sessions: &[Session]) -> Vec<(Item, Target)> {
        let mut groups = BTreeMap::<Option<&str>, Vec<&Session>>::new();
        for session in sessions {
            groups.entry(None).or_default().push(session);
            groups
                .entry(Some(&session.harness))
                .or_default()
                .push(session);
        }
        let totals: BTreeMap<_, _> = (groups.par_iter())
            .map(|(harness, group)| (*harness, facts::totals(harness.unwrap_or("all"), group)))
            .collect();
        let days = &json::to_string(&analysis.parts.period.days, Style::Compact);
        let item = |id: &str, candidate: &str, harness: Option<&str>, facts: Value| {
            let blanks = Blanks {
                candidate,
                harness: harness.unwrap_or("all"),
                days,
            };
            self.item(
                Point::Recommendation,
                harness,
                blanks,
                id.to_owned(),
                || facts,
            )
        };

        let rows = &analysis.parts.recommendations;
        let last_by_id: HashMap<&str, usize> = rows.iter().map(|row| &*row.id).zip(0..).collect();
        let own = rows.iter().filter_map(|row| {
            let harness = row.harness.as_deref();
            let mut facts = totals.get(&harness)?.clone();
            if !row.evidence.is_empty() {
                facts["evidence"] = row
                    .evidence
                    .iter()
                    .map(|it| (&it.metric, it.value.clone()))
                    .collect();
            }
            let target = Target::Recommendation(last_by_id[&*row.id]);
            Some((item(&row.id, &row.candidate, harness, facts)?, target))
        });
        let catalog = &self.stage.tables.catalog;
        let pairs = totals
            .iter()
            .flat_map(|group| catalog.iter().map(move |advice| (group, advice)));
        let added = pairs.filter_map(|((harness, facts), advice)| {
            let id = format!("{}/{}", advice.id, (*harness)?);
            if last_by_id.contains_key(&*id) {
                return None;
            }
            let evidence = ["input", "output", "cache_read", "cache_write"].map(|part| {
                json!({"metric": format!("cost_share.{part}"), "value": facts["cost_mix"][part]})
            });
            let row = json!({
                "id": id, "candidate": advice.candidate, "harness": harness,
                "evidence": evidence, "p_yes": null, "verdict": null,
            });
            Some((
                item(&id, &advice.candidate, *harness, facts.clone())?,
                Target::NewRecommendation(row),
            ))
        });
        own.chain(added).collect()
    }

    /// `None` if the point does not run, or `--harness` leaves the item out.
    fn item(
        &self,
        point: Point,
        harness: Option<&str>,
        blanks: Blanks,
        subject: String,
        facts: impl FnOnce() -> Value,
    ) -> Option<Item> {
        let wording = self.stage.tables.wording(point)?;
        if self
            .stage
            .harness
            .is_some_and(|wanted| harness != Some(wanted))
        {
            return None;
        }
        // The stage files nothing by day.
        let mut item = Item::new(wording, blanks, subject, facts(), Date::ZERO, Overflow::Cut);
        item.pack_facts();
        Some(item)
    }
}
