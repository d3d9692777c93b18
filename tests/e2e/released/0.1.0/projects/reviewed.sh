# One published commit on dev, which is ready to be promoted.
. "$RELEASE/projects/start.sh"

put basket.txt basket
commit 'feat: add a basket'
git push -q origin dev
