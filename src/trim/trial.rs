//! Reading a project as a patch would leave it.

use crate::audit::{self, AuditSubject};
use crate::model::StartupSums;
use crate::model::{Notices, Tokens};
use crate::patch::{FileEdit, Patch};
use crate::read::workspace::{Workspace, WorkspaceRequest};
use crate::report::budget::{BudgetItem, ClientPart, Owner};
use crate::startup::Startup;

/// A workspace, and how it was read.
#[derive(Clone, Copy)]
pub(crate) struct PatchTrial<'a> {
    pub(crate) startup: Startup<'a>,
    pub(crate) subject: &'a AuditSubject<'a>,
    pub(crate) request: &'a WorkspaceRequest,
}

impl PatchTrial<'_> {
    /// Only what loads at startup, and the rules beside it.
    pub(crate) fn startup_workspace(&self, patch: &Patch) -> Workspace {
        self.workspace(patch, &WorkspaceRequest { startup_only: true, ..self.request.clone() })
    }

    /// Looks at all the files as the patch would leave them.
    pub(super) fn with<T>(&self, patch: &Patch, look: impl FnOnce(PatchTrial) -> T) -> T {
        let known = self.subject.workspace.nested_files.paths.iter().chain(patch.files().keys());
        let request = WorkspaceRequest { known_files: Some(known.cloned().collect()), ..self.request.clone() };
        let workspace = &self.workspace(patch, &request);
        let subject = &AuditSubject::new(audit::AuditRequest { tree: patch, workspace, ..self.subject.request });
        look(PatchTrial { startup: Startup { workspace, ..self.startup }, subject, request: self.request })
    }

    /// What `budget` gives for this workspace.
    pub(crate) fn load(&self, workspace: &Workspace) -> StartupSums {
        let budget = Startup { workspace, ..self.startup }.measure(&mut Notices::default());
        StartupSums { total: budget.total, editable: budget.editable }
    }

    /// Recounts the load with these edits alone. The client's wrappers around files are left out, as they are for text.
    pub(super) fn saving(&self, edits: &[FileEdit]) -> Option<Tokens> {
        let is_counted = |item: &&BudgetItem| {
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

    fn workspace(&self, patch: &Patch, request: &WorkspaceRequest) -> Workspace {
        let audit::AuditRequest { env, facts, workspace, .. } = self.subject.request;
        facts.agent.workspace(patch, env, &workspace.cwd, facts.startup(None), request, &mut Notices::default())
    }
}
