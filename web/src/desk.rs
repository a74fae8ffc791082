//! Opens examples, links and files, and sees to it that no text of the user's is lost on the way.

use std::sync::Arc;
use std::time::Duration;

use dryfit_engine::Options;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::Deserialize;

use crate::browser::{self, File};
use crate::draft::{Draft, Snapshot, as_edited};
use crate::engine::{self, Question, Report};
use crate::examples::{EXAMPLES, FRAGMENT};
use crate::session::Session;
use crate::{format, storage};

/// Writing a large text at each keystroke would slow the typing.
const SAVE_AFTER: Duration = Duration::from_millis(500);
/// Where the controller sends the user, when it serves the page beside its cluster and catalog.
const CLUSTER: &str = "#cluster";
const SNAPSHOT_HEADER: &str = "dryfit-catalog ";

#[derive(Clone, PartialEq)]
pub struct Notice {
    pub message: String,
    pub is_error: bool,
    /// The draft that was put aside.
    pub way_back: Option<Draft>,
}

impl Notice {
    fn error(message: String) -> Self {
        Self { message, is_error: true, way_back: None }
    }
}

/// What the address asks for. Either part may be absent.
#[derive(Default)]
pub struct Linked {
    draft: Option<Draft>,
    trouble: Option<String>,
}

pub async fn linked() -> Linked {
    let fragment = window().location().hash().unwrap_or_default();
    if let Some(name) = fragment.strip_prefix(FRAGMENT) {
        let draft = EXAMPLES.iter().find(|example| example.name == name).map(|it| Draft::of(&it.text));
        let trouble = draft.is_none().then_some("This link names an example that the gallery does not have.");
        return Linked { draft, trouble: trouble.map(String::from) };
    }
    if fragment == CLUSTER {
        return cluster().await.map_or_else(
            |trouble| Linked {
                draft: None,
                trouble: Some(format!("The cluster could not be read: {trouble}.")),
            },
            |draft| Linked { draft: Some(draft), trouble: None },
        );
    }
    let link = match browser::read_link().await {
        Ok(Some(link)) => link,
        Ok(None) => return Linked::default(),
        Err(trouble) => return Linked { draft: None, trouble: Some(trouble) },
    };
    let mut linked = Linked::default();
    let mut options: Options = serde_json::from_str(&link.options).unwrap_or_else(|_| {
        linked.trouble = Some(
            "This link has options that this version of dryfit cannot read, so its text is planned \
             without any. The answer may differ from the sender's."
                .into(),
        );
        Options::default()
    });
    // How much is worked out is for this page to say.
    (options.fixes, options.trace) = Default::default();
    linked.draft = Some(Draft { options, ..Draft::of(&link.text) });
    linked
}

async fn cluster() -> Result<Draft, String> {
    let manifests = browser::fetch_text("cluster/manifests.yaml").await?;
    let text = browser::fetch_text("cluster/catalog.txt").await?;
    Ok(Draft {
        catalog: Some(Arc::new(Snapshot { name: "catalog.txt".into(), text })),
        ..Draft::of(&manifests)
    })
}

#[derive(Clone, Copy)]
pub struct Desk {
    pub session: Session,
    pub notice: RwSignal<Option<Notice>>,
    /// Drafts that were put aside, the newest first.
    pub earlier: RwSignal<Vec<Draft>>,
    /// Whether a reload would lose something, since the browser's storage is full or forbidden.
    pub at_risk: RwSignal<bool>,
    /// The draft that the address and the notice are about.
    opened: StoredValue<Draft>,
}

impl Desk {
    pub fn start(linked: Linked) -> Self {
        let draft = storage::load_draft().unwrap_or_else(|| Draft::of(&EXAMPLES[0].text));
        let desk = Self {
            opened: StoredValue::new(draft.clone()),
            session: Session::start(draft),
            notice: RwSignal::new(None),
            earlier: RwSignal::new(storage::load_earlier()),
            at_risk: RwSignal::new(false),
        };
        desk.follow(linked);
        window_event_listener(ev::hashchange, move |_| {
            spawn_local(async move { desk.follow(self::linked().await) });
        });
        browser::on_files(
            move |files| spawn_local(desk.add_files(files)),
            move |trouble| desk.refuse_files(&trouble),
        );
        desk.keep_saving();
        Effect::new(move || desk.forget_opening_once_changed());
        desk
    }

    /// Replaces the draft, and puts the user's own aside.
    pub fn open(self, draft: Draft, message: &str) {
        let old = self.session.draft();
        let way_back = (old != draft && (old.has_own_text() || old.catalog.is_some())).then_some(old);
        self.earlier.update(|earlier| {
            earlier.retain(|it| *it != draft && Some(it) != way_back.as_ref());
            earlier.splice(0..0, way_back.clone());
        });
        self.notice.set(way_back.is_some().then(|| Notice {
            message: message.into(),
            is_error: false,
            way_back,
        }));
        self.opened.set_value(draft.clone());
        self.session.set_draft(draft);
    }

    pub fn restore(self, draft: Draft) {
        browser::forget_link();
        self.open(draft, "Your earlier text is back.");
    }

    pub fn clear(self) {
        browser::forget_link();
        self.open(Draft::default(), "Cleared.");
        self.session.editor.focus();
    }

    fn follow(self, Linked { draft, trouble }: Linked) {
        let instead = if draft.is_none() { " What is shown is not from the link." } else { "" };
        if let Some(draft) = draft {
            let message = if draft.has_own_text() { "Opened the link." } else { "Opened an example." };
            self.open(draft, message);
        }
        if let Some(trouble) = trouble {
            self.opened.set_value(self.session.draft());
            self.notice.set(Some(Notice::error(trouble + instead)));
        }
    }

    /// Or a reload would open the link again, over the user's changes.
    fn forget_opening_once_changed(self) {
        self.session.question.track();
        if self.opened.with_value(|opened| *opened != self.session.draft()) {
            browser::forget_link();
            if self.notice.read_untracked().is_some() {
                self.notice.set(None);
            }
        }
    }

    /// Manifests go after the user's text, or in place of an example. All are taken, or none.
    async fn add_files(self, files: Vec<File>) {
        let (snapshots, manifests): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| file.text.starts_with(SNAPSHOT_HEADER));
        if snapshots.len() > 1 {
            return self.refuse_files("A plan takes one catalog snapshot, and these are several.");
        }
        let mut said = Vec::new();
        let catalog =
            snapshots.into_iter().next().map(|File { name, text }| Arc::new(Snapshot { name, text }));
        if let Some(catalog) = &catalog {
            match describe(catalog).await {
                Ok(description) => said.push(description),
                Err(trouble) => return self.refuse_files(&format!("{}: {trouble}.", catalog.name)),
            }
        }

        let old = self.session.draft();
        let mut draft = old.clone();
        if !manifests.is_empty() {
            let names = match &manifests[..] {
                [file] => file.name.clone(),
                files => format::count(files.len(), "file"),
            };
            if old.has_own_text() {
                draft.text = joined(&old.text, &manifests).into();
                said.push(format!("Added {names} after your text."));
            } else {
                (draft.text, draft.options) = (joined("", &manifests).into(), Options::default());
                said.push(format!("Opened {names}."));
            }
        }
        if catalog.is_some() {
            (draft.catalog, draft.options.region) = (catalog, None);
        }
        browser::forget_link();
        self.opened.set_value(draft.clone());
        self.session.set_draft(draft);
        self.notice.set(Some(Notice { message: said.join(" "), is_error: false, way_back: None }));
    }

    fn refuse_files(self, trouble: &str) {
        self.notice.set(Some(Notice::error(format!("{trouble} Nothing was opened."))));
    }

    fn keep_saving(self) {
        let earlier_fits = Memo::new(move |_| storage::save_earlier(&self.earlier.read()));
        let save = move || {
            let draft = self.session.draft();
            let draft_is_safe = storage::save_draft(&draft) || !draft.has_own_text();
            self.at_risk.set(!(earlier_fits.get_untracked() && draft_is_safe));
        };
        Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
            self.session.question.track();
            self.earlier.track();
            timer.flatten().inspect(|timer| timer.clear());
            set_timeout_with_handle(save, SAVE_AFTER).ok()
        });
        // A phone's browser may send only the first.
        window_event_listener(ev::pagehide, move |_| save());
        window_event_listener(ev::beforeunload, move |event| {
            save();
            if self.at_risk.get_untracked() {
                event.prevent_default();
            }
        });
    }
}

/// Has the engine read the snapshot.
async fn describe(catalog: &Arc<Snapshot>) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Summary {
        region: String,
        types: u32,
    }
    let question = Question::from(Draft { catalog: Some(catalog.clone()), ..Draft::default() });
    let answer = engine::ask_in::<Summary>("catalog", &question, Report::Catalog).await;
    let summary = answer.ok_or("reading it was cancelled")?.map_err(|failure| failure.message)?;
    let types = format::count(summary.types, "instance type");
    Ok(format!("Planning with the {types} that {} lists for {}.", catalog.name, summary.region))
}

/// One YAML stream, in which a comment names each file.
fn joined(text: &str, files: &[File]) -> String {
    let mut all = text.to_owned();
    for file in files {
        if !all.is_empty() {
            all.push_str(if all.ends_with('\n') { "---\n" } else { "\n---\n" });
        }
        let name = file.name.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ");
        all.push_str(&format!("# {name}\n{}", as_edited(&file.text)));
    }
    all
}
