//! Serving on loopback, to the one browser that has the token.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use apolom_diag::{Diagnostic, Result};
use apolom_report::html::{DRAWING_STYLE, PAGE_STYLE};
use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

use crate::actions::Action;
use crate::page;
use crate::workspace::Workspace;

const MAX_REQUEST_BYTES: usize = 32 << 20;
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

macro_rules! scripts {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("scripts/", $name)))),*] };
}

/// They are served under `/TOKEN/`, so that each can import the others by name.
const SCRIPTS: &[(&str, &str)] = scripts![
    "dialogs.js",
    "dom.js",
    "editor.js",
    "jobs.js",
    "main.js",
    "model.js",
    "plots.js",
    "server.js",
    "state.js",
    "viewport.js",
    "watch.js",
    "wizard.js"
];

pub struct Workbench {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    workspace: Workspace,
    port: u16,
    token: String,
}

fn cannot_serve(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot serve the workbench: {error}"))
        .help("choose another port with --port, or 0 for any that is free")
}

fn random_token() -> Result<String> {
    let mut secret = [0; 24];
    getrandom::fill(&mut secret).map_err(cannot_serve)?;
    Ok(secret.map(|byte| format!("{byte:02x}")).concat())
}

impl Workbench {
    /// `path` is a project file, its folder, or a model.
    pub fn open(path: &Path, port: u16) -> Result<Self> {
        let workspace = Workspace::open(path)?;
        let token = random_token()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(cannot_serve)?;
        let port = listener.local_addr().map_err(cannot_serve)?.port();
        Ok(Self { listener, site: Arc::new(Site { workspace, port, token }) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.site.port, self.site.token)
    }

    pub fn serve(self) -> Result<()> {
        let router =
            Router::new().fallback(answer).layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES)).with_state(self.site);
        let serve = async {
            self.listener.set_nonblocking(true)?;
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot_serve)?;
        runtime.block_on(serve).map_err(cannot_serve)?;
        Ok(())
    }
}

impl Site {
    /// Whether the request's `Host`, and its `Origin` if it has one, are this server. Another site can make a browser
    /// send requests here, or point its own name at this address.
    fn is_same_origin(&self, headers: &HeaderMap) -> bool {
        let Some(given_host) = headers.get(header::HOST) else { return false };
        let our_hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}:{}", self.port));
        let Some(host) = our_hosts.iter().find(|&host| given_host == host) else { return false };
        headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
    }

    fn script_at(&self, path: &str) -> Option<&'static str> {
        let (token, wanted) = path.strip_prefix('/')?.split_once('/')?;
        let (_, script) = SCRIPTS.iter().find(|(name, _)| *name == wanted)?;
        self.is_token(token.as_bytes()).then_some(script)
    }

    /// Compares every byte with the token, so that the time taken does not tell where a guess goes wrong.
    fn is_token(&self, given: &[u8]) -> bool {
        if given.len() != self.token.len() {
            return false;
        }
        let mut difference = 0;
        for (given_byte, token_byte) in given.iter().zip(self.token.bytes()) {
            difference |= given_byte ^ token_byte;
        }
        difference == 0
    }
}

async fn answer(State(site): State<Arc<Site>>, method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    if !site.is_same_origin(&headers) {
        return refusal(StatusCode::FORBIDDEN, "This request does not come from the workbench's own page.");
    }
    if let Some(script) = site.script_at(uri.path()).filter(|_| method == Method::GET) {
        return success("text/javascript", script.into());
    }
    let query_token = uri.query().and_then(|query| query.strip_prefix("token="));
    let query_has_token = query_token.is_some_and(|token| site.is_token(token.as_bytes()));
    let header_has_token = headers.get("x-apolom-token").is_some_and(|token| site.is_token(token.as_bytes()));
    match (method, uri.path()) {
        (Method::GET, "/") if query_has_token => success("text/html", page::shell(&site.token)),
        (Method::GET, "/app.js") if query_has_token => {
            success("text/javascript", format!("import \"/{}/main.js\";\n", site.token))
        }
        (Method::GET, "/style.css") if query_has_token => {
            success("text/css", [PAGE_STYLE, DRAWING_STYLE, include_str!("workbench.css")].concat())
        }
        (Method::POST, "/api") if header_has_token => answer_action(site, &body).await,
        _ if query_has_token || header_has_token => refusal(StatusCode::NOT_FOUND, "There is no such page."),
        _ => refusal(StatusCode::FORBIDDEN, "Open the address that `apolom workbench` printed, with its token."),
    }
}

async fn answer_action(site: Arc<Site>, body: &[u8]) -> Response {
    let action: Action = match serde_json::from_slice(body) {
        Ok(action) => action,
        Err(error) => return refusal(StatusCode::BAD_REQUEST, &error.to_string()),
    };
    match tokio::task::spawn_blocking(move || action.answer(&site.workspace)).await {
        Ok(reply) => success("application/json", reply.to_string()),
        Err(fault) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &fault.to_string()),
    }
}

fn success(content_type: &str, text: String) -> Response {
    response(StatusCode::OK, content_type, text)
}

fn refusal(status: StatusCode, reason: &str) -> Response {
    response(status, "text/plain", reason.into())
}

fn response(status: StatusCode, content_type: &str, text: String) -> Response {
    let headers = [
        (header::CONTENT_TYPE, format!("{content_type}; charset=utf-8")),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY.into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (header::REFERRER_POLICY, "same-origin".into()),
        (header::CACHE_CONTROL, "no-store".into()),
    ];
    (status, headers, text).into_response()
}
