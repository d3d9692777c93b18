# This follows user.sh.
#
# Each line is a whole statement, with no character that cmd would act on, since Codex may hand it to either.

if ($env:CLAUDE_PROJECT_DIR) { Set-Location -LiteralPath $env:CLAUDE_PROJECT_DIR }
$git = git -c safe.bareRepository=explicit rev-parse --git-common-dir
$known = if ($git) { Get-Content -LiteralPath $git/steward/binary -Encoding UTF8 -ea Ignore; Convert-Path $git/steward/bin/steward* -ea Ignore }
foreach ($steward in @($known) + 'steward') { if ($steward -and (Test-Path -LiteralPath $steward)) { break } }
