//! Reading a project as a patch would leave it.

use crate::audit::{self, Subject};
use crate::model::StartupSums;
use crate::model::{Notices, Tokens};
use crate::patch::{Edit, Patch};
use crate::read::workspace::{Request, Workspace};
use crate::report::budget::{ClientPart, Item, Owner};
use crate::startup::Startup;

/// A workspace, and how it was read.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'a> {
    pub(crate) startup: Startup<'a>,
    pub(crate) subject: &'a Subject<'a>,
    pub(crate) request: &'a Request,
}

impl Trial<'_> {
    /// Only what loads at startup, and the rules beside it.
    pub(crate) fn startup_workspace(&self, patch: &Patch) -> Workspace {
        self.workspace(patch, &Request { startup_only: true, ..self.request.clone() })
    }

    /// Looks at all the files as the patch would leave them.
    pub(super) fn with<T>(&self, patch: &Patch, look: impl FnOnce(Trial) -> T) -> T {
        let known = self.subject.workspace.nested_files.paths.iter().chain(patch.files().keys());
        let request = Request { known_files: Some(known.cloned().collect()), ..self.request.clone() };
        let workspace = &self.workspace(patch, &request);
        let subject = &Subject::new(audit::Request { tree: patch, workspace, ..self.subject.request });
        look(Trial { startup: Startup { workspace, ..self.startup }, subject, request: self.request })
    }

    /// What `budget` gives for this workspace.
    pub(crate) fn load(&self, workspace: &Workspace) -> StartupSums {
        let budget = Startup { workspace, ..self.startup }.measure(&mut Notices::default());
        StartupSums { total: budget.total, editable: budget.editable }
    }

    /// Recounts the load with these edits alone. The client's wrappers around files are left out, as they are for text.
    pub(super) fn saving(&self, edits: &[Edit]) -> Option<Tokens> {
        let is_counted = |item: &&Item| {
            item.is_editable()
                || (item.is_startup() && item.owner == Owner::Client && item.part != Some(ClientPart::Wrappers))
        };
        let size = |workspace| {
            let budget = Startup { workspace, ..self.startup }.measure(&mut Notices::default());
            budget.items.iter().filter(is_counted).map(|item| item.tokens).sum::<Tokens>()
        };
        let patch = Patch::default().with_edits(edits).ok()?;
        Some(size(self.startup.workspace) - size(&self.startup_workspace(&patch)))
    }

    fn workspace(&self, patch: &Patch, request: &Request) -> Workspace {
        let audit::Request { env, facts, workspace, .. } = self.subject.request;
        Workspace::load(patch, env, &workspace.cwd, facts.startup(None), request, &mut Notices::default())
    }
}
