# This does in PowerShell what project.sh does.
#
# Each line is a whole statement, with no character that cmd would act on, since Codex may hand it to either.

$git = git rev-parse --git-common-dir
$recorded = @(Get-Content -LiteralPath $git/steward/binary -Encoding UTF8 -ea Ignore)
$copies = Convert-Path $git/../node_modules/git-steward-*/bin/steward*, $git/../*venv/[bS]*/steward* -ea Ignore
foreach ($steward in $recorded + $copies + 'steward') { if ($steward -and (Get-Command $steward -ea Ignore)) { break } }
