//! The page, before anything is put into it.

use maud::{DOCTYPE, Markup, html};

/// The id of each pane, and the name on its tab.
const TABS: [(&str, &str); 4] = [("model", "Model"), ("wizard", "Rule Wizard"), ("spec", "Spec"), ("run", "Results")];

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
                pre #error .problem role="alert" hidden {}
                (model_pane())
                (wizard_pane())
                (spec_pane())
                (results_pane())
            }
        }
    };
    page.into_string()
}

fn model_pane() -> Markup {
    html! {
        section #model .pane {
            div.centre {
                div.bar {
                    span #trail {}
                    span.soft { "Click a subsystem to open it, and a line to map it." }
                    button data-scale="0.8" { "−" }
                    button data-scale="1.25" { "+" }
                }
                div #diagram {}
            }
            aside {
                input #search type="search" placeholder="Search blocks and lines";
                div #found {}
                div #picked {}
                h3 { "Mapped signals" }
                div #mapped {}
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
                            label { "within" input name="within" inputmode="decimal"; }
                            label { "during" input name="during" inputmode="decimal"; }
                            label {
                                "counted in"
                                select name="unit" { option value="" { "instants" } option value="s" { "seconds" } }
                            }
                            label { "exactly N times" input name="times" inputmode="numeric"; }
                        }
                        label.choice { input type="checkbox" name="as_long_as"; "for as long as the When held" }
                    }
                    button.primary { "Add to the spec" }
                }
            }
            div.centre.padded { h3 { "The rule, and how it fares on the latest logs" } div #preview {} }
        }
    }
}

fn spec_pane() -> Markup {
    html! {
        section #spec .pane hidden {
            aside { select #files aria-label="Spec" {} h3 { "Modules" } div #outline {} }
            div.centre {
                div.bar { button #save .primary { "Save" } button #reload { "Reload" } span #saved .soft {} }
                textarea #text spellcheck="false" aria-label="The spec" {}
                div #problems {}
            }
            aside { input #topic type="search" placeholder="Operators and behaviors"; div #help {} }
        }
    }
}

fn results_pane() -> Markup {
    html! {
        section #run .pane hidden {
            div.centre {
                div.report {
                    p.soft { "Drag across a plot to zoom in, and double-click it to see the whole run." }
                    div #results { p { "Press Run." } }
                }
            }
        }
    }
}
