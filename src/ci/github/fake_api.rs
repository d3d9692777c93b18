//! This transport answers from a script, so that unit tests need no server and never wait.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use serde_json::{Value, json};

use super::client::Client;
use super::transport::{ApiError, HttpResponse, Method, NOT_FOUND, Transport};

/// A `FakeApi` gives each queued answer once, to the first request that it fits.
///
/// A request is written as `METHOD ROUTE`. One that has no answer gets the status 404.
#[derive(Clone, Default)]
pub struct FakeApi(Rc<RefCell<Script>>);

#[derive(Default)]
struct Script {
    answers: Vec<Answer>,
    requests: Vec<String>,
    pauses: Vec<Duration>,
}

struct Answer {
    request: String,
    result: Result<HttpResponse, ApiError>,
}

impl FakeApi {
    /// Returns a client that talks to this script.
    pub fn client(&self) -> Client {
        Client::new(Box::new(self.clone()), "team/app".into())
    }

    /// Queues `result` for `request`, whatever its query.
    pub fn queue(&self, request: &str, result: Result<HttpResponse, ApiError>) {
        let request = request.to_owned();
        self.0.borrow_mut().answers.push(Answer { request, result });
    }

    /// Queues a successful response.
    pub fn answer(&self, request: &str, body: &Value) {
        self.queue(request, Ok(response(200, &[], body)));
    }

    /// Queues a response with an error's `status`.
    pub fn fail(&self, request: &str, status: u16) {
        self.queue(request, Ok(response(status, &[], &json!({}))));
    }

    /// Returns the requests so far.
    pub fn requests(&self) -> Vec<String> {
        self.0.borrow().requests.clone()
    }

    /// Returns the requests so far that would change something.
    pub fn writes(&self) -> Vec<String> {
        let mut requests = self.requests();
        requests.retain(|request| !request.starts_with("GET"));
        requests
    }

    /// Returns the pauses that the client has asked for.
    pub fn pauses(&self) -> Vec<Duration> {
        self.0.borrow().pauses.clone()
    }
}

impl Transport for FakeApi {
    fn send(&self, method: Method<'_>, path: &str, _: Duration) -> Result<HttpResponse, ApiError> {
        let route = path.trim_start_matches("/repos/team/app/");
        let request = format!("{} {route}", method.name());
        let without_query = request.split('?').next().unwrap();

        let mut script = self.0.borrow_mut();
        script.requests.push(request.clone());

        let mut answers = script.answers.iter();
        match answers.position(|answer| answer.request == without_query) {
            Some(index) => script.answers.remove(index).result,
            None => Ok(response(NOT_FOUND, &[], &json!({}))),
        }
    }

    fn pause(&self, duration: Duration) {
        self.0.borrow_mut().pauses.push(duration);
    }
}

/// Makes a response whose body is JSON.
pub fn response(status: u16, headers: &[(&str, &str)], body: &Value) -> HttpResponse {
    let headers = headers.iter();
    HttpResponse {
        status,
        headers: headers
            .map(|&(name, value)| (name.into(), value.into()))
            .collect(),
        body: body.to_string(),
    }
}
