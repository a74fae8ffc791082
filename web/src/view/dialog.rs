//! A button and the modal dialog that it opens. The browser traps the focus and gives it back.

use leptos::html;
use leptos::prelude::*;

/// `content` is drawn afresh at each opening, and is given the way to close the dialog.
pub fn dialog(
    label: &'static str,
    class: &'static str,
    content: impl Fn(Callback<()>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let (element, is_open) = (NodeRef::<html::Dialog>::new(), RwSignal::new(false));
    let close = Callback::new(move |()| element.get_untracked().iter().for_each(|dialog| dialog.close()));
    let open =
        move |_| is_open.set(element.get_untracked().is_some_and(|dialog| dialog.show_modal().is_ok()));
    // The event comes late, and the dialog may be open again by then.
    let closed = move |_| is_open.set(element.get_untracked().is_some_and(|dialog| dialog.open()));
    element.on_load(|dialog| {
        // A click beside it closes it too.
        let _ = dialog.set_attribute("closedby", "any");
    });
    let content: Box<dyn Fn(Callback<()>) -> AnyView + Send + Sync> = Box::new(content);
    view! {
        <button class=format!("open-{class}") aria-haspopup="dialog" on:click=open>{label}</button>
        <dialog class=class aria-label=label node_ref=element on:close=closed>
            <div class="dialog-title">
                <h2>{label}</h2>
                <button class="dismiss" aria-label="Close" on:click=move |_| close.run(())></button>
            </div>
            <div class="dialog-body">{move || is_open.get().then(|| untrack(|| content(close)))}</div>
        </dialog>
    }
    .into_any()
}
