//! These tests show which calls are read from PowerShell and from cmd.

use std::path::Path;

use super::{Call, Word, calls, may_push};
use crate::hosts::ShellKind;
use crate::secrets::samples;
use crate::text::with_slashes;

const ROOT: &str = "/no-such-folder";

fn read(shell: ShellKind, command: &str) -> Option<Vec<Call>> {
    calls(command, shell, Path::new(ROOT))
}

/// Shows a word in brackets if it has a space, and as `?` if it is not known.
fn show(word: &Word) -> String {
    match word {
        Word {
            is_known: false, ..
        } => "?".to_owned(),
        Word { text, .. } if text.contains([' ', '\n']) => format!("[{text}]"),
        Word { text, .. } => text.clone(),
    }
}

/// Describes a call much as a POSIX shell would write it, with its folder in front.
fn describe(call: &Call) -> String {
    let mut parts = Vec::new();
    match &call.dir {
        Some(dir) if dir == Path::new(ROOT) => {}
        Some(dir) => parts.push(with_slashes(dir).replace(ROOT, ".") + ":"),
        None => parts.push("?:".to_owned()),
    }

    for (name, value) in &call.env {
        parts.push(format!("{name}={}", show(value)));
    }
    parts.extend(call.words.iter().map(show));
    parts.extend(call.writes.iter().map(|file| format!(">{}", show(file))));
    parts.extend(call.input_files.iter().map(|it| format!("<{}", show(it))));
    parts.extend(call.input.iter().map(|it| format!("<<<{}", it.trim_end())));
    if call.is_background {
        parts.push("&".to_owned());
    }
    parts.join(" ")
}

/// Asserts that each command gives the calls beside it. Those that do nothing are left out.
#[track_caller]
fn assert_reads(shell: ShellKind, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (command, expected) in cases {
        let found = read(shell, command).map(|mut calls| {
            calls.retain(|call| !matches!(call.program(), "" | "true" | "export"));
            calls.iter().map(describe).collect::<Vec<_>>().join("; ")
        });
        if found.as_deref() != Some(expected) {
            wrong.push(format!("{command}\n  gives {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn assert_all_give(expected: &str, commands: &[&str]) {
    let cases: Vec<_> = commands.iter().map(|&it| (it, expected)).collect();
    assert_reads(ShellKind::PowerShell, &cases);
}

#[test]
fn a_push_is_found_in_any_construct() {
    assert_all_give(
        "git push",
        &[
            "Write-Host a; git push 2>&1 | Out-Null",
            "Test-Path a && git push || Write-Error failed",
            "git push *> $null\r\n",
            "$out = git push\n  | Out-String",
            "\"$(git push)\"",
            "[void](git push)",
            "@{ a = git push }",
            "if ($LASTEXITCODE -eq 0) { git push } else { exit 1 }",
            "if (-not $?) { throw 'no' }\nelseif (!(Test-Path a)) { git push }",
            "try { git push } catch [System.Exception] { $_ } finally { }",
            "switch -Regex ($a) { 'b' { git push } default { } }",
            "& { git push }",
            ". { git push }",
            "$block = { git push }; $block.Invoke()",
            "function Send-It { [CmdletBinding()] param() process { git push } }; send-it",
            "{ git push }.\n  Invoke()",
            "Invoke-Command -ScriptBlock { git push }",
            "if ($tries++ -lt 3) { git push; break }",
            "Measure-Command { git push }",
            "Get-ChildItem | % { git push }",
            "iex 'git push'",
            "'git push' | Invoke-Expression",
            "& ([scriptblock]::Create('git push'))",
            "Start-Process git push -Wait -NoNewWindow",
            "<# a #> git push # b",
        ],
    );
}

#[test]
fn a_push_is_found_however_it_is_spelled() {
    assert_all_give(
        "git push",
        &[
            "GIT.EXE push",
            r#"& "C:\Program Files\Git\cmd\git.exe" push"#,
            r"C:\Git\cmd\git.cmd push",
            "g`it pu's'\"h\"",
            "git `\r\n  “push”",
            "& ('gi' + 't') push",
            "$Tool = 'git'; & $tool push",
            "$a = @('push'); git @a",
            "Set-Alias g git; g push",
            "function git { git.exe @args }; git push",
            "git --% push",
        ],
    );
}

#[test]
fn text_that_only_mentions_a_push_is_not_one() {
    assert_all_give(
        "",
        &[
            "Write-Host 'git push'",
            "echo git push",
            "Get-Help git push",
            "# git push",
            "$a = @'\n$(git push)\n'@",
            "\"`$(git push)\"",
            "function later { git push }",
            "$later = { git push }",
        ],
    );
}

#[test]
fn arguments_are_what_the_program_would_get() {
    let cases = [
        ("git log 'a''b' \"c\"\"d\" e`$f", "git log a'b c\"d e$f"),
        ("git log \"a\"b c\"d e\"", "git log a b [cd e]"),
        ("git log a,b -c:d a#b a>b", "git log a,b -c:d a#b a>b"),
        ("git log -m'a b' --n=\"c\"", "git log [-ma b] --n=c"),
        ("git add -- . src\\a.rs", "git add -- . src/a.rs"),
        ("git log -m 'a \\d'", "git log -m [a \\d]"),
        ("git log stash@{0} $null", "git log stash@{0}"),
        ("git log @'\na 'b' $c\n'@", "git log [a 'b' $c]"),
        (
            "$c = 1; git log @\"\r\n\"$c\"`n\r\n\"@",
            "git log [\"1\"\n]",
        ),
        (
            "$b = 'x y'; git log $b $b/c ${b}d",
            "git log [x y] [x y/c] [x yd]",
        ),
        ("$a = @('b'); $a += 'c'; git log $a $a[0]", "git log b c b"),
        ("git log ('a', 'b' -join '-')", "git log a-b"),
        ("git log @{u}..HEAD", "git log @{u}..HEAD"),
        ("$a = $b = 'c'; git log $a ($d = 'e')", "git log c e"),
        ("git log (Join-Path a b)", "git log a/b"),
        (
            "foreach ($b in 'a', 'b') { git log $b }",
            "git log a; git log b",
        ),
        ("'a', 'b' | % { git log $_ }", "git log a; git log b"),
        (
            "function f($a, $b = 'c') { git log $a $b }; f -A x",
            "git log x c",
        ),
        ("$b = 'a'; if ($c) { $b = 'd' }; git log $b", "git log ?"),
        ("$b = 'a'; & { $b = 'd' }; git log $b", "git log ?"),
        ("git log $unset ('{0}' -f 1) (1 + 2)", "git log ? ? ?"),
        ("'a' | git log", "git log <<<a"),
        ("gc a | gh gist create", "cat a; gh gist create <a"),
        ("git push &", "git push &"),
        ("Start-Job { git push }", "git push &"),
        ("start git -Args 'log', '\"a b\" c'", "git log [a b] c &"),
    ];
    assert_reads(ShellKind::PowerShell, &cases);
}

#[test]
fn the_environment_is_followed() {
    assert_all_give(
        "A=b git push",
        &[
            "$env:A = 'b'; git push",
            "${Env:a}=\"b\"\ngit push",
            "Set-Item Env:\\A b; git push",
            "New-Item -Path env: -Name A -Value b; git push",
            "[System.Environment]::SetEnvironmentVariable('A', 'b', 'Process'); git push",
            "& { $env:A = 'b' }; git push",
            "$env:A = 'b'; $env:C = 1; $env:D = 1; $env:C = $null; ri env:D; git push",
            "Start-Process git push -Wait -Environment @{ A = 'b' }",
            "cmd /c 'set A=b&& git push'",
            "A=b git push",
        ],
    );
}

#[test]
fn the_folder_is_followed() {
    assert_all_give(
        "./a/b: git push",
        &[
            r"Set-Location -Path .\a\b; git push",
            r"sl a\b\c; cd ..; git push",
            r"cd a\b\c; cd..; git push",
            r"Push-Location a\b; try { git push } finally { Pop-Location }",
            r"cd a\b; pushd c; popd; git push",
            r"saps git push -Wait -WorkingDirectory a\b",
            r"pwsh -wd a\b -c git push",
            r"cmd /c 'cd /d a\b && git push'",
        ],
    );
    assert_all_give("?: git push", &["if ($a) { cd b }; git push"]);
}

#[test]
fn cmdlets_become_posix_calls() {
    let cases = [
        (r"Remove-Item a\b, c", "rm a/b c"),
        ("REMOVE-ITEM -Rec -Fo -LiteralPath a -EA 0", "rm -r a"),
        ("del a -Recurse:$false", "rm a"),
        ("rm -rf a b", "rm -rf a b"),
        ("ri a -Recurse -WhatIf", ""),
        ("ri a -Recurse -Include *.log", "rm -r ?"),
        ("gci a | ri -r", "rm -r ?"),
        ("$p = @{ Path = 'a'; Recurse = $true }; ri @p", "rm -r a"),
        (r"ri HKCU:\a", ""),
        ("Get-Content a -Tail 5", "cat a"),
        ("sls x a, b", "cat a b"),
        ("Set-Content a b", "cat >a <<<b"),
        ("'b' | Add-Content -Path a", "cat >a <<<b"),
        ("'b' | Out-File a -Enc utf8", "cat >a <<<b"),
        ("echo b >> a", "cat >a <<<b"),
        ("ni a -Value b", "cat >a <<<b"),
        ("[IO.File]::WriteAllText('a', 'b')", "cat >a <<<b"),
        ("gc b > a", "cat b; cat >a <b"),
        ("New-Item -ItemType Directory -Force a", "mkdir a"),
        ("Move-Item -Dest b a", "mv a b"),
        (r"Rename-Item a\b c", "mv a/b a/c"),
        ("Copy-Item a b -Recurse", "cp -r a b"),
        ("[System.IO.File]::Delete('a')", "rm a"),
        ("(Get-Item a).Delete()", "rm a"),
        (r". .\Build.ps1; .\test.cmd", "build.ps1; ./test.cmd"),
    ];
    assert_reads(ShellKind::PowerShell, &cases);
}

#[test]
fn each_shell_is_followed_into_the_others() {
    let commands = [
        "pwsh -NoProfile -c 'git push'",
        "powershell.exe -ExecutionPolicy Bypass -Command git push",
        "powershell 'git push'",
        "pwsh -enc ZwBpAHQAIABwAHUAcwBoAA==",
        "env pwsh -c \"bash -c 'git push'\"",
        "cmd.exe /d /c 'if not exist a call g^it push 2>&1'",
        "cmd //c git push",
        "cmd /C'git push'",
        "bash -lc 'git push'",
    ];
    let cases = commands.map(|command| (command, "git push"));
    assert_reads(ShellKind::Posix, &cases);
    assert_reads(ShellKind::PowerShell, &cases);

    assert_all_give("git push", &["pwsh { git push }", "'git push' | pwsh -c -"]);
    assert_all_give("pwsh -File a.ps1", &["pwsh -File a.ps1"]);
}

#[test]
fn the_builtins_of_cmd_become_posix_calls() {
    let cases = [
        (r"cmd /c del /f /q a\b", "rm a/b"),
        ("cmd /c 'rd /s/q \"a b\" & type c'", "rm -r [a b]; cat c"),
        (r"cmd /c ren a\b c", "mv a/b a/c"),
        ("cmd /c 'echo a> b 2>nul'", "echo a >b >/dev/null"),
        ("cmd /c 'del /s *.log %NO_SUCH_VARIABLE%'", "rm ? ?"),
    ];
    assert_reads(ShellKind::PowerShell, &cases);
}

#[test]
fn powershell_that_was_taken_for_posix_is_read_both_ways() {
    let cases = [(r"Remove-Item a\b", "remove-item ab; rm a/b")];
    assert_reads(ShellKind::Posix, &cases);
}

#[test]
fn a_command_that_is_broken_or_grows_without_bound_is_given_up() {
    for command in [
        "git push 'a".to_owned(),
        "if ($a) { git push".to_owned(),
        "cat <<EOF\na\nEOF".to_owned(),
        "(".repeat(100_000),
        "$a=".repeat(50_000),
        format!("$a = 'x'; {}", "$a += $a; ".repeat(40)),
        "$a = { & $a }; & $a".to_owned(),
        "$a = 'iex $a'; iex $a".to_owned(),
    ] {
        assert!(read(ShellKind::PowerShell, &command).is_none());
    }
}

#[test]
fn random_commands_never_panic() {
    const PIECES: &str = "git |push |pwsh -c |cmd /c |'|\"|$(|)|(|`|@'\n|\n'@|é|&& |; |$a|=|{|}|[|]|\
                          ::|.|,|-f |ri |if |@|%|>|1|--% |“|:|iex |param|+| ";
    let pieces: Vec<&str> = PIECES.split('|').chain(["|"]).collect();

    let mut random = fastrand::Rng::with_seed(samples::seed());
    for _ in 0..5000 {
        let mut command = String::new();
        for _ in 0..random.usize(1..9) {
            command += random.choice(&pieces).unwrap();
        }

        read(ShellKind::PowerShell, &command);
        may_push(&command);
    }
}
