# Unpushed commits on the release branch: a misnamed merge that nobody reviewed, and a direct commit.
. "$RELEASE/projects/reviewed.sh"

git switch -q master
git merge -q --no-ff -m 'Merge the basket' dev
put hotfix.txt hotfix
commit 'fix: mend it in place'
