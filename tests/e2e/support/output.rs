//! What a command printed, with assertions that show all of it when they fail.

use regex::Regex;
use serde_json::Value;

/// Patterns of the text that differs from run to run, each with what stands for it in a snapshot.
const VARYING_TEXT: [(&str, &str); 5] = [
    (r"/[^\s`'\x22]*/\.tmp\w{6}", "[SANDBOX]"),
    (r"\b([0-9a-f]{40}|[0-9a-f]{10})\b", "[COMMIT]"),
    (r"\b[0-9a-f]{16}\b", "[FINGERPRINT]"),
    (r"\b\d{4}-\d\d-\d\dT[\d:.]+Z?", "[TIME]"),
    (r"\b\d{4}-\d\d-\d\d\b", "[DATE]"),
];

pub struct Output {
    script: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn new(script: &str, output: &std::process::Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self {
            script: script.into(),
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Returns the exit status and both streams, for a snapshot.
    ///
    /// What differs from run to run is made alike: ids, fingerprints, dates and the sandbox's path.
    pub fn snapshot(&self) -> String {
        let status = self
            .code
            .map_or("signal".to_owned(), |code| code.to_string());
        let mut text = format!(
            "exit: {status}\n--- stdout\n{}--- stderr\n{}",
            self.stdout, self.stderr
        );

        for (pattern, placeholder) in VARYING_TEXT {
            let pattern = Regex::new(pattern).unwrap();
            text = pattern.replace_all(&text, placeholder).into_owned();
        }
        text
    }

    #[track_caller]
    fn ensure(self, holds: bool, expected: &str) -> Self {
        assert!(
            holds,
            "expected {expected}\n$ {}\nexit {:?}\n{}",
            self.script,
            self.code,
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        let holds = self.code == Some(code);
        self.ensure(holds, &format!("exit {code}"))
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let holds = self.text().contains(words);
        self.ensure(holds, &format!("`{words}`"))
    }

    #[track_caller]
    pub fn says_times(self, words: &str, times: usize) -> Self {
        let holds = self.text().matches(words).count() == times;
        self.ensure(holds, &format!("`{words}` {times} times"))
    }

    #[track_caller]
    pub fn lacks(self, words: &str) -> Self {
        self.says_times(words, 0)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        let json: Value = serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}\n$ {}\n{}", self.script, self.text()));
        assert_eq!(json["version"], 1);
        json
    }

    #[track_caller]
    pub fn findings(&self) -> Vec<Value> {
        self.json()["findings"].as_array().unwrap().clone()
    }

    /// Each finding as `SEVERITY CODE [PATH[:LINE]]`, sorted.
    #[track_caller]
    pub fn places(&self) -> Vec<String> {
        let place = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap_or_default().to_owned();
            let line = finding["line"]
                .as_u64()
                .map(|line| format!(":{line}"))
                .unwrap_or_default();
            format!(
                "{} {} {}{line}",
                text("severity"),
                text("code"),
                text("path")
            )
            .trim()
            .to_owned()
        };
        let mut places: Vec<_> = self.findings().iter().map(place).collect();
        places.sort();
        places
    }

    #[track_caller]
    pub fn finds(self, expected: &[&str]) -> Self {
        let mut expected = expected.to_vec();
        expected.sort_unstable();
        assert_eq!(
            self.places(),
            expected,
            "$ {}\n{}",
            self.script,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn status_of(&self, check: &str) -> String {
        let json = self.json();
        json["checks"]
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["name"] == check)
            .unwrap()["status"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// The commands that the first finding, or a refusal, tells a person to run, as one script.
    pub fn commands(&self) -> String {
        let text = self.text();
        let is_command = |line: &&str| line.starts_with("    ");
        let commands: Vec<_> = text
            .lines()
            .skip_while(|line| !is_command(line))
            .take_while(is_command)
            .map(str::trim)
            .collect();
        assert!(!commands.is_empty(), "no commands in\n{text}");
        commands.join(" && ")
    }

    #[track_caller]
    pub fn fingerprint(&self) -> String {
        self.findings()[0]["fingerprint"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}
