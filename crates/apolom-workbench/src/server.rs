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

use crate::bench::Bench;

const MAX_REQUEST_BYTES: usize = 32 << 20;
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

pub struct Workbench {
    listener: TcpListener,
    site: Arc<Site>,
}

struct Site {
    bench: Bench,
    port: u16,
    token: String,
}

fn failed(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot serve the workbench: {error}"))
        .help("choose another port with --port, or 0 for any that is free")
}

impl Workbench {
    /// `path` is a project file, its folder, or a model.
    pub fn open(path: &Path, port: u16) -> Result<Self> {
        let (bench, mut secret) = (Bench::open(path)?, [0; 24]);
        getrandom::fill(&mut secret).map_err(failed)?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(failed)?;
        let (port, token) =
            (listener.local_addr().map_err(failed)?.port(), secret.map(|byte| format!("{byte:02x}")).concat());
        Ok(Self { listener, site: Arc::new(Site { bench, port, token }) })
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
        Ok(tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .and_then(|runtime| runtime.block_on(serve))
            .map_err(failed)?)
    }
}

impl Site {
    /// Another site can make a browser call us, or point its own name at our address.
    fn is_own(&self, headers: &HeaderMap) -> bool {
        let hosts = ["127.0.0.1", "localhost"].map(|host| format!("{host}:{}", self.port));
        let host = hosts.iter().find(|&own| headers.get(header::HOST).is_some_and(|host| host == own));
        host.is_some_and(|host| headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}")))
    }

    /// Takes as long wherever a guess goes wrong.
    fn is_token(&self, given: &[u8]) -> bool {
        given.len() == self.token.len()
            && given.iter().zip(self.token.bytes()).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
    }
}

async fn answer(State(site): State<Arc<Site>>, method: Method, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let in_query =
        uri.query().and_then(|query| query.strip_prefix("token=")).is_some_and(|token| site.is_token(token.as_bytes()));
    let in_header = headers.get("x-apolom-token").is_some_and(|token| site.is_token(token.as_bytes()));
    let refusal = |status, text: &str| (status, "text/plain", text.to_owned());
    let (status, kind, text) = match (method, uri.path()) {
        _ if !site.is_own(&headers) => {
            refusal(StatusCode::FORBIDDEN, "This request does not come from the workbench's own page.")
        }
        (Method::GET, "/" | "/app.js" | "/style.css") if in_query => match uri.path() {
            "/" => (StatusCode::OK, "text/html", crate::page::shell(&site.token)),
            "/app.js" => (StatusCode::OK, "text/javascript", include_str!("app.js").into()),
            _ => (StatusCode::OK, "text/css", [PAGE_STYLE, DRAWING_STYLE, include_str!("workbench.css")].concat()),
        },
        (Method::POST, "/api") if in_header => match serde_json::from_slice(&body) {
            Ok(action) => match tokio::task::spawn_blocking(move || site.bench.act(action)).await {
                Ok(reply) => (StatusCode::OK, "application/json", reply.to_string()),
                Err(fault) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &fault.to_string()),
            },
            Err(error) => refusal(StatusCode::BAD_REQUEST, &error.to_string()),
        },
        _ if in_query || in_header => refusal(StatusCode::NOT_FOUND, "There is no such page."),
        _ => refusal(StatusCode::FORBIDDEN, "Open the address that `apolom workbench` printed, with its token."),
    };
    let headers = [
        (header::CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (header::CONTENT_SECURITY_POLICY, POLICY.into()),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".into()),
        (header::REFERRER_POLICY, "same-origin".into()),
        (header::CACHE_CONTROL, "no-store".into()),
    ];
    (status, headers, text).into_response()
}
