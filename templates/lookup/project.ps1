# This follows project.sh. It takes the first copy that it finds, since Windows has only one package.
#
# Each line is a whole statement, with no character that cmd would act on, since Codex may hand it to either.

if ($env:CLAUDE_PROJECT_DIR) { Set-Location -LiteralPath $env:CLAUDE_PROJECT_DIR }
Set-Location -LiteralPath ('./' + (git rev-parse --show-cdup))
$git = git rev-parse --git-common-dir
$recorded = @(Get-Content -LiteralPath $git/steward/binary -Encoding UTF8 -ea Ignore)
$copies = Resolve-Path node_modules/git-steward-*/bin/steward*, node_modules/.pnpm/git-steward*/*/git-steward-*/bin/steward*, .venv/[bS]*/steward*, venv/[bS]*/steward*, $git/steward/bin/steward* -Relative -ea Ignore
foreach ($steward in $recorded + $copies + 'steward') { if ($steward -and (Test-Path -LiteralPath $steward)) { break } }
