//! A stand-in for GitHub's REST API on loopback, and a runner's checkout and environment.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::{Output, Repo, tokens};

pub const BOT: &str = "github-actions[bot]";
pub const MARKER: &str = "<!-- steward:report -->";
/// As on GitHub Enterprise.
const PREFIX: &str = "/api/v3";

#[derive(Clone, Copy)]
pub enum Fault {
    Status(u16),
    /// A 403 that says how many seconds to wait.
    Limit(u32),
    /// The request is carried out, and the connection closed with no reply.
    LostReply,
    Silence,
}

#[derive(Default)]
pub struct State {
    pub pull: Value,
    pub comments: Vec<Value>,
    pub reviews: Vec<Value>,
    pub events: Vec<Value>,
    pub permissions: HashMap<&'static str, &'static str>,
    /// Whose token it is. The Actions token has nobody.
    pub user: Option<&'static str>,
    /// Each strikes requests that start with its words, so many times.
    pub faults: Vec<(&'static str, Fault, usize)>,
    /// Each as `METHOD ROUTE`, the route being below the repository's.
    pub requests: Vec<String>,
    held: Vec<TcpStream>,
}

impl State {
    fn answer(&mut self, method: &str, route: &str, body: &Value) -> (u16, Value) {
        let refusal = |status, message: &str| (status, json!({ "message": message }));
        if body["body"]
            .as_str()
            .is_some_and(|text| text.len() > 65_536)
        {
            return refusal(422, "Body is too long (maximum is 65536 characters)");
        }
        match (method, &route.split('/').collect::<Vec<_>>()[..]) {
            ("GET", ["", "user"]) => self.user.map_or(
                refusal(403, "Resource not accessible by integration"),
                |login| (200, json!({ "login": login })),
            ),
            ("GET", ["pulls", "7"]) => (200, self.pull.clone()),
            ("GET", ["pulls", "7", "reviews"]) => (200, json!(self.reviews)),
            ("GET", ["issues", "7", "events"]) => (200, json!(self.events)),
            ("GET", ["issues", "7", "comments"]) => (200, json!(self.comments)),
            ("GET", ["commits", _, "pulls"]) => (200, json!([self.pull])),
            ("GET", ["collaborators", login, "permission"]) => (
                200,
                json!({ "permission": self.permissions.get(login).unwrap_or(&"read") }),
            ),
            ("POST", ["issues", "7", "comments"]) => {
                self.add_comment(self.user.unwrap_or(BOT), body["body"].as_str().unwrap());
                (201, json!(self.comments.last()))
            }
            ("PATCH", ["issues", "comments", id]) => {
                let comment = &mut self.comments[id.parse::<usize>().unwrap()];
                comment["body"] = body["body"].clone();
                (200, comment.clone())
            }
            _ => refusal(404, "Not Found"),
        }
    }

    pub fn add_comment(&mut self, login: &str, body: &str) {
        self.comments
            .push(json!({ "id": self.comments.len(), "body": body, "user": { "login": login } }));
    }

    pub fn review(&mut self, login: &str, state: &str, commit: &str) {
        self.reviews.push(
            json!({ "user": { "login": login }, "state": state, "commit_id": commit, "author_association": "MEMBER" }),
        );
    }

    fn serve(&mut self, mut stream: TcpStream, token: &str) {
        let mut reader = BufReader::new(&stream);
        let head: Vec<_> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name));
        let mut body =
            vec![0; header("content-length: ").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else {
            return;
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let route = path
            .strip_prefix(PREFIX)
            .unwrap()
            .trim_start_matches("/repos/team/app/");
        let request = format!("{method} {route}");
        let fault = self
            .faults
            .iter_mut()
            .find(|(start, _, times)| request.starts_with(start) && *times > 0);
        let fault = fault.map(|(_, fault, times)| (*times -= 1, *fault).1);
        self.requests.push(request);
        let mut extra = String::new();
        let (status, mut reply) = match fault {
            _ if !header("authorization: ").is_some_and(|given| given.ends_with(token)) => {
                (401, json!({ "message": "Bad credentials" }))
            }
            Some(Fault::Silence) => return self.held.push(stream),
            Some(Fault::Status(status)) => (
                status,
                json!({ "message": "Resource not accessible by integration" }),
            ),
            Some(Fault::Limit(seconds)) => {
                extra = format!("retry-after: {seconds}\r\n");
                (
                    403,
                    json!({ "message": "You have exceeded a secondary rate limit" }),
                )
            }
            _ => self.answer(
                method,
                route,
                &serde_json::from_slice(&body).unwrap_or_default(),
            ),
        };
        if let Some(all) = reply.as_array() {
            let number = |key| {
                query
                    .split('&')
                    .find_map(|pair| pair.strip_prefix(key)?.parse::<usize>().ok())
            };
            let (size, page) = (
                number("per_page=").unwrap_or(30).min(100),
                number("page=").unwrap_or(1),
            );
            if all.len() > size * page {
                extra = format!(
                    "link: <http://{}{path}?per_page={size}&page={}>; rel=\"next\"\r\n",
                    stream.local_addr().unwrap(),
                    page + 1
                );
            }
            reply = all
                .iter()
                .skip(size * (page - 1))
                .take(size)
                .cloned()
                .collect();
        }
        if !matches!(fault, Some(Fault::LostReply)) {
            let reply = reply.to_string();
            let _ = write!(
                stream,
                "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n{extra}\r\n{reply}",
                reply.len()
            );
        }
    }
}

/// A repository on the stand-in, with one pull request, whose number is 7.
pub struct Hub {
    pub repo: Repo,
    pub token: String,
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Hub {
    pub fn new(config: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let hub = Self {
            repo: Repo::with(config),
            token: tokens::base64(tokens::bytes(18)),
            address,
            state: Arc::default(),
        };
        hub.state().permissions.insert("maintainer", "write");
        let (state, token) = (hub.state.clone(), hub.token.clone());
        std::thread::spawn(move || {
            listener
                .incoming()
                .for_each(|stream| state.lock().unwrap().serve(stream.unwrap(), &token))
        });
        hub
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Opens or updates the pull request from the checked-out branch, and returns its head.
    pub fn propose(&self, target: &str) -> String {
        let [head, base, branch] = ["HEAD", &format!("origin/{target}"), "--abbrev-ref HEAD"]
            .map(|what| self.repo.run(&format!("git rev-parse {what}")));
        let trial = format!(
            "$(git commit-tree -p {base} -p HEAD -m 'Merge 1 into 2' $(git merge-tree --write-tree {base} HEAD))"
        );
        self.repo.publish(&format!(
            "-f origin HEAD:refs/pull/7/head {trial}:refs/pull/7/merge"
        ));
        let side = |branch: &str, sha: &str| json!({ "ref": branch, "sha": sha, "repo": { "full_name": "team/app" } });
        self.state().pull = json!({
            "number": 7, "title": "feat: a change", "user": { "login": "author" }, "body": null, "labels": [],
            "head": side(&branch, &head), "base": side(target, &base), "merged_at": null, "merge_commit_sha": null,
        });
        head
    }

    /// A fresh folder with `reference` as `actions/checkout` gives it by default: one commit, and no branch.
    pub fn check_out(&self, reference: &str) -> Repo {
        self.repo.run("rm -rf ../runner && git init -q ../runner");
        let runner = self.repo.at("runner");
        runner.run(&format!("git remote add origin ../origin.git && git fetch -q --depth 1 origin +{reference}:refs/remotes/run && git checkout -q --detach refs/remotes/run"));
        runner
    }

    /// Runs `script` as a step of a job for this event.
    pub fn step(&self, runner: &Repo, event: &str, payload: &Value, script: &str) -> Output {
        let top = runner.at("");
        top.write("event.json", payload.to_string());
        ["summary", "outputs"]
            .iter()
            .for_each(|name| top.write(name, ""));
        let (Self { token, address, .. }, folder) = (self, top.path.display());
        runner.sh(&format!(
            "export GITHUB_ACTIONS=true GITHUB_EVENT_NAME={event} GITHUB_EVENT_PATH={folder}/event.json GITHUB_REPOSITORY=team/app \
             GITHUB_TOKEN='{token}' GITHUB_API_URL={address}{PREFIX} GITHUB_SERVER_URL={address} \
             GITHUB_STEP_SUMMARY={folder}/summary GITHUB_OUTPUT={folder}/outputs; {script}"
        ))
    }

    pub fn payload(&self) -> Value {
        json!({ "number": 7, "pull_request": self.state().pull })
    }

    /// `steward ci` on the pull request.
    pub fn ci(&self, flags: &str) -> Output {
        self.step(
            &self.check_out("refs/pull/7/merge"),
            "pull_request",
            &self.payload(),
            &format!("steward ci {flags}"),
        )
    }

    /// Pushes the checked-out commit to `branch`, and runs `steward ci` on that.
    pub fn land(&self, branch: &str) -> Output {
        let after = self.repo.run("git rev-parse HEAD");
        let before = self.repo.run(&format!(
            "git rev-parse -q --verify origin/{branch} || echo {}",
            "0".repeat(40)
        ));
        let reference = format!("refs/heads/{branch}");
        self.repo.publish(&format!("-f origin HEAD:{reference}"));
        let payload = json!({ "ref": reference, "before": before, "after": after, "head_commit": null, "repository": { "default_branch": "master" } });
        self.step(
            &self.check_out(&reference),
            "push",
            &payload,
            "steward ci --format json",
        )
    }

    /// The body of the one comment that there is.
    #[track_caller]
    pub fn comment(&self) -> String {
        let comments = self.state().comments.clone();
        assert_eq!(comments.len(), 1, "{comments:?}");
        comments[0]["body"].as_str().unwrap().to_owned()
    }

    /// The requests that wrote since this was last asked.
    pub fn writes(&self) -> Vec<String> {
        self.state()
            .requests
            .drain(..)
            .filter(|request| !request.starts_with("GET"))
            .collect()
    }

    pub fn file(&self, name: &str) -> String {
        self.repo.at("").read(name)
    }
}
