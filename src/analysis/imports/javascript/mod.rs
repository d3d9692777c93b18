//! Reads the imports of JavaScript and TypeScript, and the entry points of their packages.
//!
//! `syntax` summarises each file by itself, and `project` reads the manifests. `linker` and
//! `entries` then turn what they name into links, through `resolver`.

mod entries;
mod linker;
mod listed_modules;
mod modules;
mod paths;
mod patterns;
mod project;
mod resolver;
mod search;
mod summary;
mod syntax;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;
use foldhash::HashSet;

use super::found::Imports;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::memo::Memo;
use crate::analysis::parser_stack;
use crate::git::Oid;
use crate::parallel;
use linker::Linker;
use modules::Modules;
use project::Project;
use summary::{Alias, Role, Summary};
use syntax::Syntax;

/// A `Reader` keeps what it has parsed, by the id of each blob.
#[derive(Default)]
pub struct Reader {
    summaries: Memo<(Oid, Syntax), Arc<Summary>>,
}

/// A `Source` is a file that has been summarised.
struct Source {
    id: FileId,
    summary: Arc<Summary>,
}

impl Reader {
    /// Reads this language's files and manifests among `files`.
    pub fn read(&self, files: &FileSet<'_>) -> Result<Imports> {
        let sources = self.summarise(files)?;
        let mut project = Project::read(files)?;
        for source in &sources {
            add_aliases(&mut project, files, source);
        }
        let modules = Modules::new(files, &project)?;

        let loaders = ids_where(&sources, Summary::is_loader)
            .into_iter()
            .collect();
        let from_sources = parallel::map(&sources, |source| link(source, &modules, &loaders));
        let from_manifests = parallel::map(&project.packages, |it| entries::of(it, &modules));

        let mut links = project.links.clone();
        links.extend(from_sources.into_iter().chain(from_manifests).flatten());
        for id in ids_where(&sources, |summary| summary.role == Role::Ambient) {
            links.extend(links_to_ambient(files, id));
        }

        Ok(Imports {
            links,
            programs: ids_where(&sources, |summary| summary.role == Role::Program),
            unparsed: ids_where(&sources, |summary| summary.is_unparsed),
        })
    }

    fn summarise(&self, files: &FileSet<'_>) -> Result<Vec<Source>> {
        let mut readable = Vec::new();
        for id in files.ids().filter(|&id| !files.file(id).is_link) {
            readable.extend(Syntax::detect(files.path(id)).map(|syntax| (id, syntax)));
        }

        let has_modules = files.ids().any(|id| paths::is_module(files.path(id)));
        if !has_modules {
            readable.retain(|(_, syntax)| matches!(syntax, Syntax::Markup | Syntax::Stylesheet));
        }

        let summarise_all = || {
            parallel::try_map(&readable, |&(id, syntax)| {
                let summary = self.summaries.get(&(files.file(id).blob, syntax), || {
                    let text = files.text(id)?.unwrap_or_default();
                    Ok(Arc::new(syntax.summarise(&text)))
                })?;
                Ok(Source { id, summary })
            })
        };
        if has_modules {
            return parser_stack::in_pool(summarise_all);
        }
        summarise_all()
    }
}

fn ids_where(sources: &[Source], test: impl Fn(&Summary) -> bool) -> Vec<FileId> {
    let passing = sources.iter().filter(|source| test(&source.summary));
    passing.map(|source| source.id).collect()
}

/// Makes the aliases that a script configures hold in its whole package.
fn add_aliases(project: &mut Project, files: &FileSet<'_>, source: &Source) {
    for alias in &source.summary.aliases {
        let folder = files.path(source.id).parent();
        let package = project.package_folder(&folder);

        // The target may start at the script, or where the tool is run.
        let target = summary::without_unknown_start(&alias.target);
        let alias = Alias::new(&alias.name, target);
        project.add_alias(&package, &folder, &alias);
        project.add_alias(&package, &package, &alias);
    }
}

/// Returns the links from `source`. `loaders` are the files that import names which they are given.
fn link(source: &Source, modules: &Modules<'_>, loaders: &HashSet<FileId>) -> Vec<Link> {
    let mut linker = Linker::new(modules, source.id);
    linker.follow(&source.summary);

    let is_loader_import =
        |link: &Link| link.kind == LinkKind::Import && loaders.contains(&link.to);
    let has_loader = loaders.contains(&source.id) || linker.links.iter().any(is_loader_import);
    linker.follow_folders(&source.summary, has_loader);

    // A script comes with the declarations beside it.
    let path = modules.files.path(source.id);
    if path.lower_extension().ends_with("js") {
        let mut beside = modules.at(path);
        beside.retain(|&id| Syntax::detect(modules.files.path(id)) == Some(Syntax::Declarations));
        linker.link(beside, LinkKind::Pattern, None);
    }
    linker.links
}

/// Returns the links from the configurations whose project the declarations in `to` apply to.
fn links_to_ambient(files: &FileSet<'_>, to: FileId) -> impl Iterator<Item = Link> {
    let owners = [
        "tsconfig.json",
        "jsconfig.json",
        "package.json",
        "deno.json",
    ];
    let found = owners
        .into_iter()
        .filter_map(move |name| files.nearest(to, name));
    found.map(move |from| Link {
        from,
        to,
        kind: LinkKind::Pattern,
        offset: None,
    })
}
