# This does in PowerShell what user.sh does.
#
# Each line is a whole statement, with no character that cmd would act on, since Codex may hand it to either.

$git = git -c safe.bareRepository=explicit rev-parse --git-common-dir
$steward = if ($git) { Get-Content -LiteralPath $git/steward/binary -Encoding UTF8 -ea Ignore }
if (!$steward -or !(Test-Path -LiteralPath $steward)) { $steward = 'steward' }
