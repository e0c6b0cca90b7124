//! The page, before anything is put into it.

use maud::{DOCTYPE, Markup, html};

/// The id of each pane, and the name on its tab.
const TABS: [(&str, &str); 5] =
    [("model", "Model"), ("wizard", "Rule Wizard"), ("spec", "Spec"), ("tests", "Cases"), ("run", "Results")];

pub fn shell(token: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                title { "Apolom workbench" }
                link rel="stylesheet" href={ "/style.css?token=" (token) };
                script type="module" src={ "/app.js?token=" (token) } {}
            }
            body {
                header {
                    strong { "Apolom" }
                    nav { @for (id, name) in TABS { button data-tab=(id) { (name) } } }
                    button #start .primary title="Simulating runs the code in the model" { "Run" }
                }
                div #busy .bar hidden { span #progress role="status" {} button #stop { "Stop" } }
                pre #error .problem role="alert" hidden {}
                (model_pane())
                (wizard_pane())
                (spec_pane())
                (cases_pane())
                (results_pane())
                (dialogs())
            }
        }
    };
    page.into_string()
}

fn model_pane() -> Markup {
    html! {
        section #model .pane {
            aside.middling {
                input #search type="search" placeholder="Search names, paths, tags and bus elements" aria-label="Search the model";
                div #found {}
                div #picked {}
                h3 { "Mapped signals" }
                div #undoable role="status" {}
                div #mapped {}
            }
            div.centre {
                div.bar {
                    span #trail {}
                    button data-scale="0.8" aria-label="Zoom out" { "−" }
                    button data-scale="1.25" aria-label="Zoom in" { "+" }
                    button #fit { "Fit" }
                }
                div #diagram tabindex="0" role="group" aria-label="The drawing" {}
                p.hint.soft {
                    "Click a subsystem to open it, and a line to map or plot it. Drag to move, and zoom with the wheel. "
                    "Keys: Tab, Enter, arrows, +, − and 0, and Backspace to go up."
                }
            }
        }
    }
}

fn wizard_pane() -> Markup {
    html! {
        section #wizard .pane hidden {
            aside.wide {
                form #draft {
                    label { "Name" input name="name" placeholder="control"; }
                    label { "Description" input name="description" placeholder="What it demands, in your words"; }
                    div #conditions {}
                    fieldset {
                        legend { "Timing" }
                        div.fields {
                            label { "within" input name="within" placeholder="2s"; }
                            label { "during" input name="during" placeholder="500ms"; }
                            label {
                                "counted in"
                                select name="unit" { option value="s" { "seconds" } option value="" { "instants" } }
                            }
                            label { "exactly N times" input name="times" inputmode="numeric"; }
                        }
                        label.choice { input type="checkbox" name="as_long_as"; "for as many instants as the When holds" }
                    }
                    div.fields {
                        button #add .primary type="button" { "Add the rule to" }
                        select #target aria-label="The file to add the rule to" {}
                    }
                }
            }
            div.centre.padded { h3 { "The rule, and how it fares on the latest logs" } div #preview {} }
        }
    }
}

fn spec_pane() -> Markup {
    html! {
        section #spec .pane hidden {
            aside { select #files aria-label="Spec" {} h3 { "Outline" } div #outline {} }
            div.centre {
                div.bar {
                    button #save .primary { "Save" }
                    button #reload { "Reload" }
                    span #saved .soft role="status" {}
                }
                div.sheet {
                    pre #gutter aria-hidden="true" {}
                    textarea #text spellcheck="false" wrap="off" aria-label="The spec" {}
                }
                div #problems {}
            }
            aside { input #topic type="search" placeholder="Operators and behaviors" aria-label="Search the help"; div #help {} }
        }
    }
}

fn cases_pane() -> Markup {
    html! {
        section #tests .pane hidden {
            div.centre { div.report { div #declared {} div #stale-finds .verdict-age {} div #finds {} } }
        }
    }
}

fn results_pane() -> Markup {
    html! {
        section #run .pane hidden {
            div #sheet-of-results .centre {
                div.report {
                    p.soft {
                        "Drag across a plot to zoom in, and double-click it to see the whole run. "
                        "Keys on a plot: +, −, arrows and 0."
                    }
                    p #unsaved .note hidden { "The editor has changes that are not saved, and so are not judged here." }
                    div #stale-results .verdict-age role="status" {}
                    div #results {}
                }
            }
        }
    }
}

fn dialogs() -> Markup {
    html! {
        dialog #conflict aria-label="The file has changed on disk" {
            form method="dialog" {
                p { "The file has changed on disk since you opened it. The lines that differ are marked." }
                div #versions {}
                div.bar {
                    button value="" autofocus { "Go on editing" }
                    button value="mine" { "Save yours over it" }
                    button value="theirs" { "Drop yours" }
                }
            }
        }
        dialog #question aria-label="A question" {
            form method="dialog" {
                p #asked {}
                div.bar { button #agree .primary value="yes" {} button value="" { "Cancel" } }
            }
        }
    }
}
