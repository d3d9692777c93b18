//! `drift/count`: a stated number that the repository does not bear out.

use std::collections::HashMap;

use anyhow::Result;

use super::claims::{self, Claim, Reader, Strength};
use super::codes;
use super::nouns::Nouns;
use super::phrases::{self, Footing, Phrase};
use super::tally::{Counter, Tally};
use crate::analysis::conventions::{self, WORDS};
use crate::analysis::inventory::Kind;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::analysis::{Analysis, Memo};
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::config::{Count, FILE};
use crate::finding::{Finding, Fix, Severity};
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::parallel;

/// One tree's claims and counts.
struct Stock<'a, 'r> {
    analysis: &'a Analysis<'r>,
    tree: Oid,
    declared: &'a [Count],
    totals: Memo<String, usize>,
}

impl Stock<'_, '_> {
    fn claims(&self, paths: &[RepoPath]) -> Result<Vec<Claim>> {
        Ok(self
            .claims_of_each(paths)?
            .into_iter()
            .flat_map(|(claims, _)| claims)
            .collect())
    }

    /// With whether they are all that the file has.
    fn claims_of_each(&self, paths: &[RepoPath]) -> Result<Vec<(Vec<Claim>, bool)>> {
        let (tree, inventory, nouns) = (
            self.analysis.tree(self.tree),
            self.analysis.inventory(self.tree)?,
            Nouns::new(self.declared)?,
        );
        let reader = Reader::new(&tree, &inventory, &nouns)?;
        parallel::try_map(paths, |path| match reader.claims(path)? {
            Some(claims) => Ok((claims, !reader.misses_a_count(path)?)),
            None => Ok((Vec::new(), false)),
        })
    }

    fn tally(&self, claim: &Claim) -> Result<Option<Tally>> {
        let (tree, inventory) = (
            self.analysis.tree(self.tree),
            self.analysis.inventory(self.tree)?,
        );
        Counter {
            tree: &tree,
            inventory: &inventory,
            declared: self.declared,
            totals: &self.totals,
        }
        .tally(claim)
    }

    /// Which way of counting made `claim` exactly right here, if any did.
    fn confirms(&self, claim: &Claim) -> Option<usize> {
        let tally = self.tally(claim).ok()??;
        tally
            .readings
            .iter()
            .position(|reading| *reading == Some(claim.phrase.number))
    }
}

/// Whether the top pages count skills that are sold apart. The totals then take in more than the repository holds.
pub fn has_paid_tier(tree: &Tree<'_>) -> Result<bool> {
    let (top, nouns) = (tree.folder(tree.id)?, Nouns::new(&[])?);
    for path in top
        .entries()
        .map(|(name, _)| RepoPath::new(name))
        .filter(|path| conventions::is_markdown(path) && !conventions::is_record(path))
    {
        let text = tree.text_at(&path)?.unwrap_or_default();
        let lines = nouns
            .lines_that_may_count(&text)
            .into_iter()
            .filter(|(_, line)| WORDS.counts.paid.is_in(line));
        let is_paid = |phrase: Phrase| {
            phrase.noun == "skill"
                && phrase
                    .labels
                    .iter()
                    .any(|label| WORDS.counts.paid.has(label))
        };
        if lines
            .flat_map(|(_, line)| phrases::find(line, &nouns, &[]))
            .any(is_paid)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What makes it the same claim in another version of its file, with the how-manieth such it is.
fn keyed(claims: Vec<Claim>) -> Vec<(String, Claim)> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let key = |claim: Claim| {
        let key = format!(
            "{}\0{}\0{}\0{}",
            claim.path,
            claim.phrase.noun,
            claim.phrase.narrowed_by.join(" "),
            claim.phrase.number
        );
        let nth = seen.entry(key.clone()).or_default();
        *nth += 1;
        (format!("{key}\0{nth}"), claim)
    };
    claims.into_iter().map(key).collect()
}

/// Whether the wording alone makes it a claim about `actual`.
fn is_plainly_about(claim: &Claim, tally: &Tally, actual: usize, is_tiered: bool) -> bool {
    let phrase = &claim.phrase;
    let is_near = phrase.number.abs_diff(actual) <= (actual * 2 / 5).max(1);
    let is_skills = phrase.noun == "skill" || tally.is_declared;
    // Small numbers of agents and commands turn up in any text, and people count hooks and rules in too many ways.
    let is_telling = match Kind::named(&phrase.noun) {
        Some(Kind::Hook | Kind::Rule) if !tally.is_declared => return false,
        _ if claims::is_front_page(&claim.path) || !conventions::is_markdown(&claim.path) => {
            is_skills || actual >= 5 || phrase.footing >= Footing::Prominent
        }
        _ => actual >= 10 || (is_skills && phrase.footing >= Footing::Prominent),
    };
    match claim.strength {
        _ if tally.is_named => true,
        _ if tally.is_guess
            || (actual == 0 && !tally.is_declared)
            || (is_tiered && !phrase.labels.iter().any(|label| label == "free")) =>
        {
            false
        }
        Strength::Strong => true,
        Strength::Medium => is_near && is_telling,
        Strength::Weak => false,
    }
}

pub fn check(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    paths: &[RepoPath],
    has_paid_tier: &dyn Fn() -> Result<bool>,
    outcome: &mut Outcome,
) -> Result<()> {
    let declared = &tip.update.config().count;
    let stock = |tree| Stock {
        analysis: context.analysis,
        tree,
        declared,
        totals: Memo::default(),
    };
    let now = stock(tip.tree.id);
    let mut wrong = Vec::new();
    let read = now.claims_of_each(paths)?;
    let unread: Vec<_> = paths
        .iter()
        .zip(&read)
        .filter(|(_, (_, is_whole))| !is_whole)
        .map(|(path, _)| path)
        .collect();
    super::note_unread(outcome, &unread);
    let claims = keyed(read.into_iter().flat_map(|(claims, _)| claims).collect());
    let tallies = parallel::try_map(&claims, |(_, claim)| now.tally(claim))?;
    for ((key, claim), tally) in claims.into_iter().zip(tallies) {
        wrong.extend(
            tally
                .filter(|tally| !tally.bears_out(&claim))
                .map(|tally| (key, claim, tally)),
        );
    }
    if wrong.is_empty() {
        return Ok(());
    }
    let has_paid_tier = has_paid_tier()?;
    let inventory = context.analysis.inventory(tip.tree.id)?;
    let mut pages: Vec<_> = wrong
        .iter()
        .map(|(_, claim, _)| claim.path.clone())
        .collect();
    pages.dedup();
    let earlier = |base: Oid| {
        Ok((
            stock(base),
            keyed(stock(base).claims(&pages)?)
                .into_iter()
                .collect::<HashMap<_, _>>(),
        ))
    };
    let bases = tip
        .bases
        .iter()
        .filter(|_| !tip.is_unchanged())
        .map(|base| earlier(base.id))
        .collect::<Result<Vec<_>>>()?;

    let judged = wrong
        .iter()
        .map(|(key, claim, tally)| {
            let stated: Vec<_> = bases
                .iter()
                .filter(|(_, claims)| claims.contains_key(key))
                .map(|(base, _)| base)
                .collect();
            let is_pre_existing = tip.is_unchanged()
                || stated.iter().any(|base| {
                    base.tally(claim)
                        .ok()
                        .flatten()
                        .is_some_and(|tally| !tally.bears_out(claim))
                });
            let mut way = stated.iter().find_map(|base| base.confirms(claim));
            let nearest = tally
                .readings
                .iter()
                .flatten()
                .copied()
                .filter(|actual| *actual > 0)
                .min_by_key(|actual| actual.abs_diff(claim.phrase.number));
            let actual = nearest.unwrap_or(0);
            let has_total = declared.iter().any(|count| {
                count.noun() == "skill"
                    && count.labels().is_empty()
                    && (count.json.is_some() || declared.len() > 1)
            });
            let is_tiered = has_paid_tier && claim.phrase.noun == "skill" && !has_total;
            let is_plain = is_plainly_about(claim, tally, actual, is_tiered);
            // Small numbers agree by chance, and a category's figure is not a total.
            let may_be_stale = claim.phrase.number >= 5
                && claim.phrase.number * 2 >= actual
                && claim.phrase.number <= actual * 2
                && !is_tiered;
            let is_prominent =
                claim.path.parent().is_root() && claim.path.lower_name().starts_with("readme");
            if way.is_none()
                && !is_plain
                && tip.is_full_scan
                && may_be_stale
                && is_prominent
                && !claim.phrase.is_bound
            {
                way = tip
                    .past()?
                    .first_tree_with(&claim.path, claim.text.trim())?
                    .and_then(|tree| stock(tree).confirms(claim));
            }
            let is_chance = claim.strength == Strength::Weak
                && claim.phrase.number < 5
                && claim.phrase.noun != "skill"
                && tally.folder.is_none();
            let actual = way
                .and_then(|way| tally.readings.get(way).copied().flatten())
                .unwrap_or(actual);
            let deprecated = inventory
                .deprecated
                .iter()
                .filter(|gone| gone.kind.singular() == claim.phrase.noun && !tally.is_declared)
                .count();
            let is_wrong =
                is_plain || (way.is_some() && !is_chance && !(is_tiered && tally.is_guess));
            Ok(is_wrong.then(|| {
                (
                    finding(key, claim, tally, actual, deprecated),
                    is_pre_existing,
                )
            }))
        })
        .collect::<Result<Vec<_>>>()?;
    judged
        .into_iter()
        .flatten()
        .try_for_each(|(finding, is_pre_existing)| {
            outcome.emit_at_tip(
                tip,
                finding,
                crate::checks::outcome::Origin::pre_existing_if(is_pre_existing),
            )
        })
}

fn finding(key: &str, claim: &Claim, tally: &Tally, actual: usize, deprecated: usize) -> Finding {
    let Claim {
        phrase,
        path,
        line,
        text,
        ..
    } = claim;
    let written = &text[phrase.digits.clone()];
    let bound = if phrase.is_bound { " or more" } else { "" };
    let noun = format!(
        "{}{}",
        phrase.noun,
        if phrase.number == 1 && !phrase.is_bound {
            ""
        } else {
            "s"
        }
    );
    let place = tally
        .folder
        .as_ref()
        .map(|folder| format!(" in {folder}"))
        .unwrap_or_default();
    let message = format!(
        "says {written}{bound} {noun}; there {} {actual}{place}",
        if actual == 1 { "is" } else { "are" }
    );
    let message = if deprecated > 0 && actual + deprecated == phrase.number {
        format!("{message}, and {deprecated} deprecated")
    } else {
        message
    };
    let severity = if tally.is_declared {
        Severity::Error
    } else {
        Severity::Warning
    };
    if tally.is_declared && actual == 0 {
        let message =
            format!("says {written}{bound} {noun}, and their [[count]] in {FILE} finds none");
        let help = format!("correct that [[count]] in {FILE}, or remove the claim");
        return Finding::new(codes::COUNT, key.as_bytes(), message, help)
            .with_severity(severity)
            .at(path, Some(*line));
    }
    let is_digits = !phrase.is_spelled;
    let help = if is_digits {
        "run `steward check --fix`"
    } else {
        "correct the number"
    };
    let mut finding = Finding::new(codes::COUNT, key.as_bytes(), message, help.into())
        .with_severity(severity)
        .at(path, Some(*line));
    let after = if written.contains(',') && actual >= 1000 {
        format!("{},{:03}", actual / 1000, actual % 1000)
    } else {
        actual.to_string()
    };
    let fix = Fix::Text {
        path: path.clone(),
        line: *line,
        lead: text[..phrase.digits.start].into(),
        before: written.into(),
        after,
    };
    finding.fixes.extend(is_digits.then_some(fix));
    finding
}

/// The counts that `init` may declare: one glob finds them all, the front page states the total, and nothing says otherwise.
pub fn sure_counts(analysis: &Analysis<'_>, tree: Oid) -> Result<Vec<(&'static str, String)>> {
    let (inventory, stock) = (
        analysis.inventory(tree)?,
        Stock {
            analysis,
            tree,
            declared: &[],
            totals: Memo::default(),
        },
    );
    let mut paths = analysis.tree(tree).paths()?;
    paths.retain(|path| {
        !inventory.is_empty()
            && claims::may_hold_claims(path)
            && claims::is_an_account(&inventory, path)
    });
    let claims = stock.claims(&paths)?;
    let mut sure = Vec::new();
    for kind in [Kind::Skill, Kind::Agent, Kind::Command] {
        let all = inventory.of(kind);
        let Some(glob) = common_glob(
            &all.iter()
                .map(|one| one.path.to_string())
                .collect::<Vec<_>>(),
            kind,
        ) else {
            continue;
        };
        let declared = [Count::of_paths(kind.plural(), &glob)?];
        let is_stated = claims.iter().any(|claim| {
            claim.phrase.noun == kind.singular()
                && claim.phrase.number == all.len()
                && !claim.phrase.is_bound
                && claim.strength > Strength::Weak
                && claim.path.parent().is_root()
        });
        if is_stated
            && super::tally::declared_total(&analysis.tree(tree), &inventory, &declared[0])?
                == all.len()
        {
            sure.push((kind.plural(), glob));
        }
    }
    Ok(sure)
}

/// `plugins/*/agents/**/*.md`, where every path has its collection at the same depth.
fn common_glob(paths: &[String], kind: Kind) -> Option<String> {
    let above = |path: &'_ String| {
        let names: Vec<_> = path.split('/').map(str::to_owned).collect();
        Some(names[..=names.iter().position(|name| name == kind.plural())?].to_vec())
    };
    let mut common = above(paths.first()?)?;
    for names in paths.iter().map(above) {
        let names = names.filter(|names| names.len() == common.len())?;
        common
            .iter_mut()
            .zip(names)
            .filter(|(kept, name)| *kept != name)
            .for_each(|(kept, _)| *kept = "*".into());
    }
    Some(format!(
        "{}/**/{}",
        common.join("/"),
        if kind == Kind::Skill {
            "SKILL.md"
        } else {
            "*.md"
        }
    ))
}
