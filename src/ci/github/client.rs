//! Calls to the REST API, through octocrab, each within a bounded time.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use octocrab::Octocrab;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::event::Event;
use crate::text;

const PATIENCE: Duration = Duration::from_secs(10);
/// For all that is asked before the checks, and again for the comment.
const BUDGET: Duration = Duration::from_secs(30);
/// One for each retry.
const PAUSES: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(2)];

#[derive(Clone, Debug)]
pub enum Failure {
    /// The server answered, and asking again would not help.
    Refused(u16, String),
    /// It failed, or the reply was lost. It may have done what was asked.
    Faltered(String),
    /// With how long to wait.
    Limited(Duration),
    Silent,
    Unreadable(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(status, message) => write!(out, "the API answered {status} ({message})"),
            Self::Faltered(why) => write!(out, "the API failed ({why})"),
            Self::Limited(_) => write!(out, "the API's rate limit is reached"),
            Self::Silent => write!(out, "the API did not answer in time"),
            Self::Unreadable(why) => write!(out, "the API's answer cannot be read ({why})"),
        }
    }
}

impl std::error::Error for Failure {}

impl Failure {
    /// The token may not ask this, or the server has no such thing.
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Refused(403 | 404, _))
    }
}

#[derive(Clone, Copy)]
pub enum Call<'a> {
    Get,
    /// Each with a comment's body.
    Post(&'a str),
    Patch(&'a str),
}

struct Reply {
    body: String,
    /// The query of the next page.
    next: Option<String>,
}

pub struct Client {
    crab: Octocrab,
    runtime: tokio::runtime::Runtime,
    repository: String,
    deadline: Cell<Instant>,
    /// Once the server is down, later calls fail at once.
    outage: RefCell<Option<Failure>>,
}

fn parsed<T: DeserializeOwned>(reply: &Reply) -> Result<T, Failure> {
    serde_json::from_str(&reply.body).map_err(|error| Failure::Unreadable(error.to_string()))
}

/// Octocrab's own words are its variant's name, or a backtrace.
fn lost(error: octocrab::Error) -> Failure {
    Failure::Faltered(
        anyhow!(error)
            .root_cause()
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .to_owned(),
    )
}

impl Client {
    pub fn new(event: &Event) -> Result<Self> {
        let token = event
            .token
            .clone()
            .context("there is no token; pass GITHUB_TOKEN to this step")?;
        anyhow::ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "GITHUB_TOKEN is not a token"
        );
        let api = event.api.as_ref().context("GITHUB_API_URL is not set")?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let builder = Octocrab::builder()
            .base_uri(api)
            .map_err(|_| anyhow!("GITHUB_API_URL is not a URL"))?;
        let crab = runtime.block_on(async { builder.personal_token(token).build() });
        Ok(Self {
            crab: crab.map_err(|_| {
                anyhow!("this system has no CA certificates; install its ca-certificates package")
            })?,
            runtime,
            repository: event.repository.clone(),
            deadline: Cell::new(Instant::now() + BUDGET),
            outage: RefCell::default(),
        })
    }

    /// Starts the budget afresh, as after a long build.
    pub fn renew(&self) {
        self.deadline.set(Instant::now() + BUDGET);
        self.outage.take();
    }

    /// A route that does not start with `/` is below the repository's.
    async fn exchange(&self, call: Call<'_>, route: &str) -> Result<Reply, Failure> {
        let route = if route.starts_with('/') {
            route.to_owned()
        } else {
            format!("/repos/{}/{route}", self.repository)
        };
        let response = match call {
            Call::Get => self.crab._get(route).await,
            Call::Post(body) => self.crab._post(route, Some(&json!({ "body": body }))).await,
            Call::Patch(body) => {
                self.crab
                    ._patch(route, Some(&json!({ "body": body })))
                    .await
            }
        };
        let response = response.map_err(lost)?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = self.crab.body_to_string(response).await.map_err(lost)?;
        let header = |name: &str| headers.get(name)?.to_str().ok();
        if (200..300).contains(&status) {
            // Only its query is followed, so that no link leads to another server.
            let link = header("link")
                .and_then(|links| links.split(',').find(|link| link.contains("rel=\"next\"")));
            let next =
                link.and_then(|link| Some(link.split_once('?')?.1.split_once('>')?.0.to_owned()));
            return Ok(Reply { body, next });
        }
        let said: Value = serde_json::from_str(&body).unwrap_or_default();
        let message = text::shorten(said["message"].as_str().unwrap_or("no reason given"), 300);
        let seconds = |name| header(name)?.parse::<i64>().ok();
        let reset =
            seconds("x-ratelimit-reset").filter(|_| seconds("x-ratelimit-remaining") == Some(0));
        let wait = seconds("retry-after")
            .or(reset.map(|at| at.saturating_sub(jiff::Timestamp::now().as_second())));
        let is_limit =
            status == 429 || (status == 403 && (wait.is_some() || message.contains("rate limit")));
        Err(match status {
            _ if is_limit => Failure::Limited(Duration::from_secs(
                wait.unwrap_or(60).max(1).unsigned_abs(),
            )),
            500.. => Failure::Faltered(format!("status {status}")),
            _ => Failure::Refused(status, message),
        })
    }

    fn left(&self) -> Duration {
        self.deadline
            .get()
            .saturating_duration_since(Instant::now())
    }

    fn once(&self, call: Call<'_>, route: &str) -> Result<Reply, Failure> {
        self.outage.borrow().clone().map_or(Ok(()), Err)?;
        let patience = PATIENCE.min(self.left());
        let timed = self
            .runtime
            .block_on(async { tokio::time::timeout(patience, self.exchange(call, route)).await });
        timed.unwrap_or(Err(Failure::Silent))
    }

    /// Does `work` again after a failure that may pass. What got no answer is not repeated, as it may yet be done.
    pub fn retrying<T>(&self, mut work: impl FnMut() -> Result<T, Failure>) -> Result<T, Failure> {
        let mut pauses = PAUSES.into_iter();
        loop {
            let failure = match work() {
                Err(failure @ (Failure::Faltered(_) | Failure::Limited(_) | Failure::Silent)) => {
                    failure
                }
                settled => return settled,
            };
            let pause = pauses
                .next()
                .filter(|_| self.outage.borrow().is_none())
                .and_then(|pause| match failure {
                    Failure::Faltered(_) => Some(pause),
                    Failure::Limited(wait) => Some(wait),
                    _ => None,
                });
            let Some(pause) = pause.filter(|pause| *pause < self.left()) else {
                self.outage.replace(Some(failure.clone()));
                return Err(failure);
            };
            std::thread::sleep(pause);
        }
    }

    /// With no retry.
    pub fn send(&self, call: Call<'_>, route: &str) -> Result<(), Failure> {
        self.once(call, route).map(drop)
    }

    pub fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, Failure> {
        parsed(&self.retrying(|| self.once(Call::Get, route))?)
    }

    /// Every page of a list. The budget ends one that never does.
    pub fn list<T: DeserializeOwned>(&self, route: &str) -> Result<Vec<T>, Failure> {
        let (mut all, mut next) = (Vec::new(), Some("per_page=100".to_owned()));
        while let Some(query) = next {
            let reply = self.retrying(|| self.once(Call::Get, &format!("{route}?{query}")))?;
            all.extend(parsed::<Option<Vec<T>>>(&reply)?.unwrap_or_default());
            next = reply.next;
        }
        Ok(all)
    }
}
