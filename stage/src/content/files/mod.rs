//! Content from files, as a three-way merge: what the files last gave, what they give now, and the world.
//!
//! Only what has changed in the files applies. Where the world has changed the same thing, the files win and the
//! world's version is kept as a conflict.

mod definitions;
mod population;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use world_model::{Diagnostic, Diagnostics, Name, Node};

use super::{Conflict, Posting, Side};
use crate::{Problem, Result, Stage};
use definitions::{GivenDefinition, Plan};
use population::GivenPopulation;

/// The content under some paths.
pub struct Files<'f> {
    pub documents: &'f [Node],
    /// A digest of their text.
    pub version: u64,
    /// The last part of each path.
    pub roots: &'f [String],
    /// When they were read, on any clock that all callers share.
    pub read_at: u64,
    /// When the newest of them was written, on that clock. None if they cannot be an outdated copy.
    pub written_at: Option<u64>,
}

impl Files<'_> {
    /// Whether a file or folder of this name is passed over: a hidden one, a spreadsheet's lock file or a JSON Schema.
    pub fn ignores(name: &str) -> bool {
        name.starts_with('.') || name.starts_with("~$") || name.ends_with(".schema.json")
    }

    /// The `version` of the files that have these texts, wherever they are.
    pub fn version_of(texts: impl IntoIterator<Item = impl AsRef<str>>) -> u64 {
        let mut hasher = blake3::Hasher::new();
        for text in texts {
            hasher.update(text.as_ref().as_bytes()).update(&[0]);
        }
        u64::from_le_bytes(*hasher.finalize().as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }
}

/// What came of a merge.
#[derive(Debug)]
pub enum Merge {
    /// They are the files that were last merged.
    Unchanged,
    /// Later files have replaced these, and nobody has written to them since.
    Outdated,
    Applied {
        warnings: Vec<Diagnostic>,
        conflicts: Vec<Conflict>,
    },
}

/// What the files last gave.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Given {
    roots: Vec<String>,
    read_at: u64,
    /// Every version that has been merged.
    versions: BTreeSet<u64>,
    definitions: BTreeMap<Name, BTreeMap<Name, GivenDefinition>>,
    population: GivenPopulation,
}

/// What a merge is measured against.
struct Base {
    given: Given,
    /// False in a world of the first release. A difference may then be anybody's edit, so the world wins.
    is_known: bool,
    /// Whether what the files no longer give has been deleted from them, and not just left off the command line.
    deletes: bool,
}

impl Given {
    /// Under other paths, they are the same project if they still give half of what was given.
    fn is_continued_by(&self, files: &Files, posting: &Posting) -> bool {
        if self.roots.iter().all(|root| files.roots.contains(root)) {
            return true;
        }
        let definitions = posting.definitions.keys().filter(|(section, name)| self.definition(section, name).is_some());
        let still_given = definitions.count() + self.population.count_among(&posting.entities);
        2 * still_given >= self.definitions.values().map(BTreeMap::len).sum::<usize>() + self.population.count()
    }

    fn definition(&self, section: &str, name: &Name) -> Option<&GivenDefinition> {
        self.definitions.get(&section.into())?.get(name)
    }
}

impl Stage {
    /// Applies what has changed in the files since they were last merged, whole or not at all.
    pub fn merge_files(&mut self, files: &Files) -> Result<Merge> {
        if self.authorship.version() == Some(files.version) {
            return Ok(Merge::Unchanged);
        }
        let given = self.authorship.given();
        let is_known =
            given.is_some() || (self.world.numbered() == 0 && self.edition.source() == serde_json::json!({}));
        let given = given.unwrap_or_default();
        if given.versions.contains(&files.version) && files.written_at.is_some_and(|at| at < given.read_at) {
            return Ok(Merge::Outdated);
        }
        let mut diags = Diagnostics::default();
        let posting = Posting::read(files.documents, &mut diags);
        let base = Base { deletes: given.is_continued_by(files, &posting), is_known, given };
        let plan = Plan::new(self, &base, &posting);
        let attempt = |spared: &[usize], diags: Diagnostics| {
            let (mut draft, (edit, mut conflicts), mut population) = (self.clone(), plan.edit(spared), None);
            let warnings = draft.revise_with(&edit, diags, |draft, diags| {
                let (given, changed) = draft.merge_population(&self.world, &base, &posting, &mut conflicts, diags);
                population = Some(given);
                changed
            });
            warnings.map(|warnings| (draft, warnings, conflicts, population.unwrap_or_default()))
        };
        let is_readable = !diags.has_errors();
        let merged = match attempt(&[], diags) {
            Err(problem) if is_readable => {
                let are_sound = Self::new("", 0, 0).content(files.documents, false).is_ok();
                let holds = |spared: &[usize]| attempt(spared, Diagnostics::default()).is_ok();
                let spared = match fewest(plan.may_be_spared(are_sound), holds) {
                    Some(spared) => spared,
                    None if are_sound => return Err(clash(problem)),
                    None => return Err(problem),
                };
                attempt(&spared, Diagnostics::default())
            }
            merged => merged,
        };
        let (mut draft, warnings, mut conflicts, population) = merged?;
        // A declaration can go only once the merge has taken its values away.
        let was_spared = |conflict: &Conflict| conflict.loser == Side::Files && conflict.lost.is_null();
        conflicts.retain(|conflict| {
            !was_spared(conflict) || draft.delete(&conflict.section, conflict.name.clone()).is_err()
        });
        let (definitions, mut versions) = (plan.given(), base.given.versions.clone());
        versions.insert(files.version);
        let given = Given { roots: files.roots.into(), read_at: files.read_at, versions, definitions, population };
        draft.authorship.set_given(Some(files.version), &given);
        draft.keep_conflicts(&mut conflicts);
        *self = draft;
        Ok(Merge::Applied { warnings, conflicts })
    }
}

fn clash(mut problem: Problem) -> Problem {
    problem.code = "files_clash";
    problem.detail = format!(
        "the files are sound by themselves, but do not fit what requests or play have made of the world, so none of \
         their changes was applied: {}. Change the files, or change the world on a server without --load",
        problem.detail
    );
    problem
}

/// A part of `all` that `holds`, and from which no one item can be dropped. None if not even all of them do.
fn fewest(mut all: Vec<usize>, holds: impl Fn(&[usize]) -> bool) -> Option<Vec<usize>> {
    if all.is_empty() || !holds(&all) {
        return None;
    }
    let mut run = all.len().div_ceil(2);
    loop {
        let before = all.len();
        for dropped in all.clone().chunks(run) {
            let rest: Vec<_> = all.iter().copied().filter(|item| !dropped.contains(item)).collect();
            if holds(&rest) {
                all = rest;
            }
        }
        if run == 1 && all.len() == before {
            return Some(all);
        }
        run = run.div_ceil(2);
    }
}
