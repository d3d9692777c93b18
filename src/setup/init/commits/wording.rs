//! This module says what one sentence of a guideline, in lower case, asks of commit messages.

use std::sync::LazyLock;

use regex::Regex;

use super::formats::Form;

/// This matches each name that people give to the trailer.
const TRAILER: &str = r"(co-?author|(ai|claude|assistant) attribution)";

/// A ban is an order not to add the trailer, "no" in front of its name, or a verdict after it.
static BAN: LazyLock<Regex> = LazyLock::new(|| {
    let order = r"\b(do not|don't|never|must not|mustn't|should not|shouldn't|avoid)\b(?<between>(\W+\w+){0,8}?)";
    let absence = r"(\b(no|without|omit|strip|remove)\b|❌)(\W+(a|an|the|any|all|ai|claude))*";
    let verdict = r"(\w*\W+){1,6}?(forbidden|banned|prohibited|not (allowed|permitted|accepted))";
    compile(&format!(
        r"({order}|{absence})\W+{TRAILER}|{TRAILER}{verdict}"
    ))
});

/// Between an order and the trailer's name, these words make it an order about how to write one.
static MANNER: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\b(between|in|inside|after|before|above|below|duplicate|repeat|extra|than|fake)\b(\W+(a|an|the|your|one))?$",
    )
});

/// These say to keep the trailer, although they sound like a ban.
static DOUBLE_NEGATIVE: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = r"\b(no|not|never|don't)\W+(\w+\W+){0,2}?(forget|omit|remove|drop|strip|delete|skip|lose|leave|need|required?)\b";
    let refusal = r"\b(no|not|never|don't|reject\w*|refuse\w*|fail\w*)\b";
    compile(&format!(
        r"{verbs}|{refusal}.*\bwithout\b|\bwithout\b.*{refusal}"
    ))
});

/// After the trailer's name, these words leave cases in which it is welcome.
static EXCEPTION: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\b(unless|except)\b|^\S*( \w+)? for (?<whom>\w+( \w+)?)"));

/// A negation does not reach past one of these.
static CLAUSE_BREAK: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\), |\b(but|plus|instead|always|then)\b"));

/// This matches a word for a coding agent.
static AGENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\b(ais?|llms?|assistants?|agents?|bots?|yourself|claude|anthropic|copilot|codex|cursor|gemini)\b",
    )
});

/// These say that something is not asked for.
static WAIVER: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(\bnot|n't) (required|needed|necessary|enforced|use|follow|require|enforce|need)\b|\b(no need|is optional|are optional)\b",
    )
});

/// This matches a template such as `[ProjectName] description`.
static BRACKETED_TEMPLATE: LazyLock<Regex> =
    LazyLock::new(|| compile(r"\[<?(project|component|module|area|scope)[\w -]*>?\] "));

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the tests compile each pattern")
}

/// Returns whether `sentence` forbids co-author trailers, whether for everyone or for agents.
pub fn bans_co_authors(sentence: &str) -> bool {
    // Most sentences are about something else, and need no pattern to be compiled.
    if !sentence.contains("author") && !sentence.contains("attribution") {
        return false;
    }
    CLAUSE_BREAK.split(sentence).any(is_ban)
}

fn is_ban(clause: &str) -> bool {
    let Some(found) = BAN.captures(clause) else {
        return false;
    };
    let between = found.name("between").map_or("", |words| words.as_str());
    let after = &clause[found.get_match().end()..];

    !MANNER.is_match(between) && !DOUBLE_NEGATIVE.is_match(clause) && !has_exception(after)
}

/// "For reviewers" narrows a ban to a few people, but "for Claude" and "for any commit" do not.
fn has_exception(after: &str) -> bool {
    let Some(found) = EXCEPTION.captures(after) else {
        return false;
    };
    match found.name("whom").map(|words| words.as_str()) {
        Some(whom) => !names_an_agent(whom) && !whom.starts_with("any"),
        // "Unless you are asked to" is how people tell an agent to stop.
        None => !after.contains("ask") && !after.contains("request"),
    }
}

/// Returns whether `text` speaks of a coding agent.
pub fn names_an_agent(text: &str) -> bool {
    AGENT.is_match(text)
}

/// Returns whether `sentence` speaks of people as co-authors.
pub fn mentions_human_co_authors(sentence: &str) -> bool {
    let is_about_people = ["human", "pair"].iter().any(|word| sentence.contains(word));
    is_about_people && sentence.contains("co-author")
}

/// Returns whether `sentence` speaks of a sign-off, other than to say that none is needed.
pub fn asks_for_sign_off(sentence: &str) -> bool {
    let names = [
        "signed-off-by",
        "--signoff",
        "commit -s",
        "certificate of origin",
    ];
    names.iter().any(|name| sentence.contains(name)) && !WAIVER.is_match(sentence)
}

/// Returns the forms of subject that `sentence` asks for.
pub fn forms_in(sentence: &str) -> Vec<Form> {
    let bare = sentence.replace(['<', '>'], "");
    let names = ["conventional commit", "conventionalcommits", "type(scope)"];

    let mut forms = Vec::new();
    if names.iter().any(|name| bare.contains(name)) && !WAIVER.is_match(sentence) {
        forms.push(Form::Conventional);
    }
    if BRACKETED_TEMPLATE.is_match(sentence) {
        forms.push(Form::Bracketed);
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ban_may_be_terse_or_name_only_agents() {
        for sentence in [
            "no ai attribution in commits",
            "❌ co-authored-by: claude",
            "omit the co-authored-by footer",
            "avoid co-authored-by lines",
            "do not add co-authored-by lines for claude",
            "never add a co-author unless the user asks for one",
            "never include co-authored-by in commit messages",
        ] {
            assert!(bans_co_authors(sentence), "{sentence}");
        }
    }

    #[test]
    fn advice_on_when_or_how_to_add_the_trailer_is_no_ban() {
        for sentence in [
            "if you did not write the code alone, add co-authored-by",
            "commits without a co-authored-by trailer will be rejected",
            "do not put a blank line between co-authored-by trailers",
            "do not use your private email in co-authored-by lines",
            "avoid duplicate co-authored-by lines",
            "do not add co-authored-by for reviewers",
            "do not add a co-author unless they wrote some of it",
        ] {
            assert!(!bans_co_authors(sentence), "{sentence}");
        }
    }

    #[test]
    fn what_is_said_to_be_needless_is_not_asked_for() {
        assert!(asks_for_sign_off("each commit needs signed-off-by"));
        assert!(!asks_for_sign_off("signed-off-by is not required"));
        assert_eq!(forms_in("use conventional commits"), [Form::Conventional]);
        assert_eq!(forms_in("we do not use conventional commits"), []);
    }
}
