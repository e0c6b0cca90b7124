//! The page, before anything is put into it.

use maud::{DOCTYPE, html};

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
                    nav { @for (id, name) in [("model", "Model"), ("wizard", "Rule Wizard"), ("spec", "Spec"), ("run", "Results")] { button data-tab=(id) { (name) } } }
                    button #start .primary title="Simulating runs the code in the model" { "Run" }
                }
                pre #error .problem role="alert" hidden {}
                section #model .pane {
                    div.centre {
                        div.bar { span #trail {} span.soft { "Click a subsystem to open it, and a line to map it." } button data-scale="0.8" { "−" } button data-scale="1.25" { "+" } }
                        div #diagram {}
                    }
                    aside { input #search type="search" placeholder="Search blocks and lines"; div #found {} div #picked {} h3 { "Mapped signals" } div #mapped {} }
                }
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
                                    label { "counted in" select name="unit" { option value="" { "instants" } option value="s" { "seconds" } } }
                                    label { "exactly N times" input name="times" inputmode="numeric"; }
                                }
                                label.choice { input type="checkbox" name="as_long_as"; "for as long as the When held" }
                            }
                            button.primary { "Add to the spec" }
                        }
                    }
                    div.centre.padded { h3 { "The rule, and how it fares on the latest logs" } div #preview {} }
                }
                section #spec .pane hidden {
                    aside { select #files aria-label="Spec" {} h3 { "Modules" } div #outline {} }
                    div.centre {
                        div.bar { button #save .primary { "Save" } button #reload { "Reload" } span #saved .soft {} }
                        textarea #text spellcheck="false" aria-label="The spec" {}
                        div #problems {}
                    }
                    aside { input #topic type="search" placeholder="Operators and behaviors"; div #help {} }
                }
                section #run .pane hidden {
                    div.centre { div.report { p.soft { "Drag across a plot to zoom in, and double-click it to see the whole run." } div #results { p { "Press Run." } } } }
                }
            }
        }
    };
    page.into_string()
}
